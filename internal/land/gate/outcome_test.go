package gate

import (
	"reflect"
	"testing"
	"time"

	"landbot/internal/checks/ci"
)

func TestEachCheckIsTimedFromItsOwnStart(t *testing.T) {
	type starts = map[string]time.Time
	now := time.Now()
	recent, old := now.Add(time.Second-time.Hour), now.Add(-time.Hour)
	for name, c := range map[string]struct {
		build, test ci.State
		known       starts
		want        Outcome
	}{
		"the second job has only begun": {ci.Success, ci.Pending, starts{"build": old}, Outcome{Result: Running, Underway: true, CheckStarts: starts{"test": now}}},
		"it waits for the first":        {ci.Pending, ci.Queued, starts{"build": recent}, Outcome{Result: Running, CheckStarts: starts{"build": recent}}},
		"the first hangs before it":     {ci.Pending, ci.Missing, starts{"build": old}, Outcome{Result: Red, TimedOut: true, What: "The check build timed out after 1h0m0s"}},
		"the one that hangs is named":   {ci.Pending, ci.Pending, starts{"build": recent, "test": old}, Outcome{Result: Red, TimedOut: true, What: "The check test timed out after 1h0m0s"}},
		"a failure waits for nothing":   {ci.Pending, ci.Failure, nil, Outcome{Result: Red, What: "The check test failed"}},
		"one that is queued again":      {ci.Success, ci.Queued, starts{"test": old}, Outcome{Result: Inconclusive, Unstarted: true, What: "The check test did not start within 1h0m0s"}},
	} {
		results := []ci.Result{{Name: "build", State: c.build}, {Name: "test", State: c.test}}
		if got := timedOutcome(results, c.known, now, 90*time.Minute, time.Hour); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
