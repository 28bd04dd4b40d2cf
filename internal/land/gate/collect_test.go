package gate_test

import (
	"testing"

	"landbot/internal/checks/ci"
)

func TestLandingTakesInWhatPassedWithItUnannounced(t *testing.T) {
	for name, c := range map[string]struct {
		begunTogether int
		second        ci.State
		lands, ended  int
	}{
		"it passed too":    {2, ci.Success, 2, 2},
		"it failed":        {2, ci.Failure, 1, 2},
		"it is still busy": {2, ci.Pending, 1, 1},
		"it began later":   {1, ci.Success, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			g := r.gate(byChecks(2), "main")
			r.step(g, c.begunTogether)
			r.step(g, 2)
			r.board.states[r.candidate(1)] = ci.Success
			r.board.states[r.candidate(2)], r.board.remembered[r.candidate(2)] = c.second, ci.Pending
			if got := r.step(g, 2); got.Land != c.lands || len(got.Finished) != c.ended {
				t.Errorf("got %+v", got)
			}
		})
	}
}
