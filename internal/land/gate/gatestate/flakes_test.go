package gatestate

import (
	"fmt"
	"testing"
)

func TestFailuresAreRememberedWithinLimits(t *testing.T) {
	s := &State{}
	for i := range keptFailures + 1 {
		s.Flakes(runOf(fmt.Sprintf("t%d:red=!Add", i)))
	}
	if flakes := s.Flakes(runOf("t0:green=Add")); len(flakes) > 0 {
		t.Errorf("the oldest failure is remembered: %v", flakes)
	}
	for _, tree := range []string{"t2", "t1"} {
		if flakes := s.Flakes(runOf(tree + ":green=Add")); len(flakes) != 1 {
			t.Errorf("%s: %v", tree, flakes)
		}
	}
	for failed, want := range map[int]int{mostFlakes: 1, mostFlakes + 1: 0} {
		s, run := &State{}, "m:red="
		for i := range failed {
			run += fmt.Sprintf("!T%d,", i)
		}
		s.Flakes(runOf(run))
		if len(s.Failures) != want {
			t.Errorf("%d failed tests: %d runs are remembered", failed, len(s.Failures))
		}
	}
}
