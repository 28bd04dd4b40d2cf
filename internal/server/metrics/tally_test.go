package metrics

import (
	"testing"

	dto "github.com/prometheus/client_model/go"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/test/testkit"
)

func TestAProofsRedRunIsNoFailureOfTheGate(t *testing.T) {
	counts := newTally(0)
	for _, question := range []checks.Question{"", checks.AskRed, checks.AskRed} {
		counts.count(life.Event{Kind: life.EventGateRun, Result: "red", Question: question})
	}
	var gate, proof dto.Metric
	testkit.Must(t, counts.gateRuns.WithLabelValues("red").Write(&gate))
	testkit.Must(t, counts.proofRuns.WithLabelValues("red", "red").Write(&proof))
	if gate.GetCounter().GetValue() != 1 || proof.GetCounter().GetValue() != 2 {
		t.Errorf("the gate has %v, and proofs have %v", gate.GetCounter(), proof.GetCounter())
	}
}
