package gatestate

import (
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/queue"
)

func TestHowSlotsAreShared(t *testing.T) {
	for name, c := range map[string]struct {
		runs          string
		urgent        bool
		kept, planner int
	}{
		"a chain without a run keeps one":      {kept: 2, planner: 1},
		"unless a merge outside it waits":      {urgent: true, kept: 3},
		"a chain with a run keeps no other":    {runs: "ma:running", kept: 2, planner: 1},
		"a proof's run is none of the chain's": {runs: "x:running", kept: 1, planner: 1},
		"a green merge that waits holds none":  {runs: "ma:green", kept: 3, planner: 1},
	} {
		p := proving{blocked: 1, urgent: c.urgent, wanted: []object.ID{"a", "b", "c", "d"}}
		if sh := stateOf(c.runs).share(Rules{Slots: 3}, chainOf("a", "").Tips, p); sh.kept != c.kept || sh.planner != c.planner {
			t.Errorf("%s: proofs get %d, and the planner %d", name, sh.kept, sh.planner)
		}
	}
	if sh := stateOf("").share(Rules{Slots: 1}, chainOf("", "").Tips, proving{blocked: 1, wanted: []object.ID{"a"}}); sh.kept != 1 {
		t.Error("an empty chain keeps a slot")
	}
}

func TestThePlannerGetsNoSlotThatAProofIsSureOf(t *testing.T) {
	for keys, want := range map[string]string{"ab": "test ma, test old", "aB": "test ma, waive mab"} {
		s, sh := &State{Proofs: []Proof{{Key: "a"}}}, share{proofs: []object.ID{"old"}, kept: 1}
		decision := s.allot(Rules{Slots: 2}, chainOf(keys, "").Tips, queue.Plan{Start: []int{1, 2}}, sh, proving{}, at(0))
		if got := told(decision, s); got != want {
			t.Errorf("%s: %s, want %s", keys, got, want)
		}
	}
}

func TestARepeatIsStoppedOnlyWhenItsSlotIsWanted(t *testing.T) {
	for slots, want := range map[int]string{2: "old:running ma:running", 1: "ma:running"} {
		s := stateOf("old:running ma:running")
		s.allot(Rules{Slots: slots}, chainOf("a", "").Tips, queue.Plan{}, share{}, proving{repeats: []object.ID{"old"}}, at(0))
		if s.shown() != want {
			t.Errorf("%d slots: %s", slots, s.shown())
		}
	}
}
