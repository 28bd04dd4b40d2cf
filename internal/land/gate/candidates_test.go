package gate_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/internal/land/gate"
	"landbot/test/testkit"
)

func TestWhatATimeOutMeans(t *testing.T) {
	for name, c := range map[string]struct {
		state, remembered ci.State
		want              gate.Outcome
	}{
		"a check that hangs fails":      {ci.Pending, "", gate.Outcome{Result: gate.Red, TimedOut: true, What: "The check ci timed out after 1h0m0s"}},
		"one that never appears stalls": {"", "", gate.Outcome{Result: gate.Inconclusive, Unstarted: true, What: "The check ci did not start within 1h0m0s"}},
		"so does one that stays queued": {ci.Queued, "", gate.Outcome{Result: gate.Inconclusive, Unstarted: true, What: "The check ci did not start within 1h0m0s"}},
		"one that CI ends fails":        {ci.TimedOut, "", gate.Outcome{Result: gate.Red, TimedOut: true, What: "The check ci timed out"}},
		"an error is no verdict":        {ci.Errored, "", gate.Outcome{Result: gate.Inconclusive, What: "The check ci ended in an error"}},
		"nor is a skip":                 {ci.Skipped, "", gate.Outcome{Result: gate.Inconclusive, What: "The check ci was skipped"}},
		"an old answer does not count":  {ci.Success, ci.Pending, gate.Outcome{Result: gate.Green}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			g := r.gate(byChecks(1), "main")
			r.step(g, 1)
			if c.state == ci.Pending {
				r.board.states[r.candidate(1)] = c.state
				r.step(g, 1)
			}
			if c.state != "" {
				r.board.states[r.candidate(1)] = c.state
			}
			if c.remembered != "" {
				r.board.remembered[r.candidate(1)] = c.remembered
			}
			r.now = r.now.Add(time.Hour - time.Second)
			got := r.step(g, 1)
			if len(got.Finished) != 1 || !reflect.DeepEqual(got.Finished[0].Outcome, c.want) || (got.Stalled != nil) != c.want.Unstarted {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestCheckThatWasLongQueuedHasItsWholeTime(t *testing.T) {
	r := newRig(t)
	g := r.gate(byChecks(1), "main")
	r.step(g, 1)
	r.board.states[r.candidate(1)], r.now = ci.Pending, r.now.Add(59*time.Minute)
	r.step(g, 1)
	r.now = r.now.Add(time.Hour - 2*time.Second)
	if got := r.step(g, 1); len(got.Finished) > 0 {
		t.Fatalf("a second before its time is up: %+v", got)
	}
	if got := r.step(g, 1); len(got.Finished) != 1 || !got.Finished[0].TimedOut {
		t.Errorf("once its time is up: %+v", got)
	}
}

func TestRunThatCannotBeReadIsKeptAndKeepsNoOtherWaiting(t *testing.T) {
	r := newRig(t)
	g, outage := r.gate(byChecks(2), "main"), errors.New("502")
	r.step(g, 1)
	first := r.candidate(1)
	r.board.errs[first], r.now = outage, r.now.Add(2*time.Hour)
	got, err := g.Step(t.Context(), gate.Chain{Tips: r.tips})
	if !errors.Is(err, outage) || len(got.Finished) > 0 || r.candidate(1) != first || r.folders() != "main main" {
		t.Fatalf("got %+v and %v, with branches in %q", got, err, r.folders())
	}
	r.board.states[r.candidate(2)] = ci.Success
	if got, _ := g.Step(t.Context(), gate.Chain{Tips: r.tips}); got.Land != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestTimeOutCountsFromTheCandidatesPush(t *testing.T) {
	r := newRig(t)
	g, lift := r.gate(byChecks(1), "main"), r.declineAll()
	if _, err := g.Step(t.Context(), gate.Chain{Tips: r.tips[:2]}); err == nil {
		t.Fatal("the failed push was not reported")
	}
	lift()
	candidate := r.candidate(1)
	r.board.errs[candidate], r.now = forge.ErrNotFound, r.now.Add(50*time.Minute)
	r.step(g, 1)
	r.board.errs[candidate], r.board.states[candidate], r.now = nil, ci.Pending, r.now.Add(50*time.Minute)
	if got := r.step(g, 1); len(got.Finished) > 0 || r.folders() != "main" {
		t.Errorf("got %+v, with branches in %q", got, r.folders())
	}
}

func TestCandidateThatIsNeverTakenStalls(t *testing.T) {
	r := newRig(t)
	g := r.gate(byChecks(1), "main")
	r.declineAll()
	_, _ = g.Step(t.Context(), gate.Chain{Tips: r.tips[:2]})
	r.board.errs[r.candidate(1)], r.now = forge.ErrNotFound, r.now.Add(time.Hour)
	if got, _ := g.Step(t.Context(), gate.Chain{Tips: r.tips[:2]}); got.Stalled == nil || !strings.Contains(got.Stalled.What, "could not be pushed") {
		t.Errorf("got %+v", got)
	}
}

func TestWhatKeepsACandidateOutIsNamed(t *testing.T) {
	for words, spoil := range map[string]func(*rig){
		"A branch named landbot keeps":      func(r *rig) { r.remote.Run("branch", "landbot", "main") },
		"A branch named landbot/main keeps": func(r *rig) { r.remote.Run("branch", "landbot/main", "main") },
		"declined the gate's candidate":     func(r *rig) { r.declineAll() },
	} {
		t.Run(words, func(t *testing.T) {
			r := newRig(t)
			spoil(r)
			testkit.Must(t, r.mirror.Refresh(t.Context()))
			_, err := r.gate(byChecks(1), "main").Step(t.Context(), gate.Chain{Tips: r.tips[:2]})
			if obstacle, is := errors.AsType[*checks.Obstacle](err); !is || !strings.Contains(obstacle.Message, words) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestGreenRunIsReadAgainBeforeItLands(t *testing.T) {
	for name, c := range map[string]struct {
		state ci.State
		err   error
		want  gate.Result
		lands int // at the next step
	}{
		"still green":    {ci.Success, nil, gate.Green, 1},
		"turned red":     {ci.Failure, nil, gate.Red, 0},
		"being rerun":    {ci.Pending, nil, gate.Running, 0},
		"cannot be read": {ci.Success, forge.ErrNotFound, gate.Green, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			g := r.gate(byChecks(1), "main")
			r.step(g, 1)
			candidate := r.candidate(1)
			r.board.states[candidate] = ci.Success
			green := r.step(g, 1).Run
			r.board.remembered[candidate], r.board.states[candidate], r.board.errs[candidate] = ci.Success, c.state, c.err
			r.now = r.now.Add(2 * time.Hour)
			got, err := g.Confirm(t.Context(), green)
			clear(r.board.remembered)
			if next := r.step(g, 1); got.Result != c.want || !errors.Is(err, c.err) || next.Land != c.lands || len(next.Finished) > 0 {
				t.Errorf("got %+v and %v, and then %+v", got, err, next)
			}
		})
	}
}

func TestOldGreenThatTheForgeHasLostIsTestedAgain(t *testing.T) {
	r := newRig(t)
	g := r.gate(byChecks(1), "main")
	r.step(g, 1)
	candidate := r.candidate(1)
	r.board.states[candidate] = ci.Success
	green := r.step(g, 1).Run
	r.step(g, 0)
	r.board.errs[candidate], r.now = forge.ErrNotFound, r.now.Add(time.Hour)
	_, err := g.Confirm(t.Context(), green)
	testkit.Must(t, err)
	r.step(g, 1)
	if r.candidate(1) == candidate {
		t.Error("no new candidate was made")
	}
}

func TestSomeoneElsesBranchInTheGatesFolderStays(t *testing.T) {
	r := newRig(t)
	r.remote.Run("branch", "landbot/main/0123456789ab", "work")
	testkit.Must(t, r.mirror.Refresh(t.Context()))
	r.step(r.gate(byChecks(1), "main"), 0)
	if got := r.folders(); got != "main" {
		t.Errorf("got branches in %q", got)
	}
}

func TestBranchThatCannotBeDeletedHoldsNothingUp(t *testing.T) {
	r := newRig(t)
	g := r.gate(byChecks(1), "main")
	r.remote.Run("config", "receive.denyDeletes", "true")
	r.step(g, 1)
	r.board.states[r.candidate(1)] = ci.Failure
	r.step(g, 1)
	if g.Untidy() == nil || r.folders() != "main main" {
		t.Fatalf("untidy: %v, with branches in %q", g.Untidy(), r.folders())
	}
	r.remote.Run("config", "receive.denyDeletes", "false")
	r.now = r.now.Add(time.Minute)
	testkit.Must(t, g.Reset(t.Context()))
	if g.Untidy() != nil || r.folders() != "" {
		t.Errorf("untidy: %v, with branches in %q", g.Untidy(), r.folders())
	}
}
