package gate_test

import (
	"testing"

	"landbot/internal/protocol/scope"
	"landbot/test/testkit"
)

func TestSearchOfLandingsIgnoresNothing(t *testing.T) {
	r, policy := newRig(t), byChecks(2)
	policy.Gate.Ignore = scope.MustSet("b")
	_, err := r.gate(policy, "main").Search(t.Context(), r.tips)
	testkit.Must(t, err)
	if r.candidate(1) == r.candidate(2) {
		t.Error("a landing that changed only an ignored file got no run of its own")
	}
}
