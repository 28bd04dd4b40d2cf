package metrics

import (
	"context"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"landbot/internal/checks"
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/store"
)

// The values that labels can take. Each has its series from the start, so that the first event shows as an increase.
var (
	verdicts = []life.EventKind{
		life.EventQueued, life.EventWaiting, life.EventRefused, life.EventWithdrawn, life.EventLanded, life.EventReverted, life.EventPassed,
		life.EventDropped,
	}
	verdictsOfChecks = []life.EventKind{life.EventWaiting, life.EventRefused}
	checkIDs         = []checks.ID{
		checks.Line, checks.Author, checks.Head, checks.After, checks.Handoff, checks.Run, checks.Lane, checks.Scope, checks.Fence,
		checks.Secrets, checks.Merge, checks.Undo, checks.Files, checks.CI, checks.Review, checks.Gate, checks.Tests, checks.Desk, checks.Retry,
	}
	alerts      = []life.EventKind{life.EventMainRed, life.EventMainSilent, life.EventUnrecorded, life.EventRevertBlocked, life.EventStopped, life.EventNameTaken}
	gateResults = []gate.Result{gate.Green, gate.Red, gate.Inconclusive}
	questions   = []checks.Question{checks.AskOld, checks.AskRed}
	seconds     = []float64{1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 3 * 3600, 12 * 3600}
)

// tally counts the events of the log.
type tally struct {
	mu    sync.Mutex
	after int64

	verdicts, byCheck, alerts, gateRuns, proofRuns *prometheus.CounterVec
	timeToLand, gateSeconds                        prometheus.Histogram
}

func newTally(after int64) *tally {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string) prometheus.Histogram {
		return prometheus.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: seconds})
	}
	t := &tally{
		after:       after,
		verdicts:    counter("landbot_verdicts_total", "Verdicts on READY lines.", "verdict"),
		byCheck:     counter("landbot_check_verdicts_total", "Refusals and waits, by the checks behind them.", "check", "verdict"),
		alerts:      counter("landbot_alerts_total", "Events that need a person.", "kind"),
		gateRuns:    counter("landbot_gate_runs_total", "Runs of a gate that ended.", "result"),
		proofRuns:   counter("landbot_proof_runs_total", "Runs that ended which asked a question of the tests check.", "question", "result"),
		timeToLand:  histogram("landbot_time_to_land_seconds", "From hearing a READY to its landing."),
		gateSeconds: histogram("landbot_gate_run_seconds", "How long the runs of a gate took."),
	}
	for _, verdict := range verdicts {
		t.verdicts.WithLabelValues(string(verdict))
	}
	for _, check := range checkIDs {
		for _, verdict := range verdictsOfChecks {
			t.byCheck.WithLabelValues(string(check), string(verdict))
		}
	}
	for _, kind := range alerts {
		t.alerts.WithLabelValues(string(kind))
	}
	for _, result := range gateResults {
		t.gateRuns.WithLabelValues(string(result))
		for _, question := range questions {
			t.proofRuns.WithLabelValues(string(question), string(result))
		}
	}
	return t
}

func (t *tally) collectors() []prometheus.Collector {
	return []prometheus.Collector{t.verdicts, t.byCheck, t.alerts, t.gateRuns, t.proofRuns, t.timeToLand, t.gateSeconds}
}

// catchUp counts what was logged since the last scrape.
func (t *tally) catchUp(ctx context.Context, db store.Reader) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for {
		events, err := db.Feed(ctx, store.FeedFilter{After: t.after, Limit: 1000})
		if err != nil || len(events) == 0 {
			return err
		}
		for _, event := range events {
			t.count(event)
			t.after = event.ID
		}
	}
}

func (t *tally) count(event life.Event) {
	switch kind := string(event.Kind); {
	case event.Kind == life.EventGateRun && slices.Contains(gateResults, gate.Result(event.Result)):
		// Under red_first every honest epic has a red run, which must not read as a failing gate.
		if slices.Contains(questions, event.Question) {
			t.proofRuns.WithLabelValues(string(event.Question), event.Result).Inc()
		} else {
			t.gateRuns.WithLabelValues(event.Result).Inc()
		}
		t.gateSeconds.Observe(event.Seconds)
	case slices.Contains(alerts, event.Kind):
		t.alerts.WithLabelValues(kind).Inc()
	case slices.Contains(verdicts, event.Kind):
		t.verdicts.WithLabelValues(kind).Inc()
		// A landing that was only found on the branch has no time.
		if event.Kind == life.EventLanded && event.Seconds > 0 {
			t.timeToLand.Observe(event.Seconds)
		}
		for _, check := range event.Checks {
			if slices.Contains(verdictsOfChecks, event.Kind) && slices.Contains(checkIDs, check) {
				t.byCheck.WithLabelValues(string(check), kind).Inc()
			}
		}
	}
}
