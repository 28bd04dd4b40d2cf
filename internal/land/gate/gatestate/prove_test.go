package gatestate

import (
	"fmt"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/record"
)

func TestAProofIsSlowPastTwoRunsOfALaterMerge(t *testing.T) {
	s := stateOf("old:running@0 mab:green@0")
	s.Runs[1].Ended = at(10)
	for seconds, want := range map[int]bool{22: false, 23: true} {
		if got := s.keepsWaiting(&Proof{Trees: asksOld}, []Tip{{Tree: "mab"}}, at(seconds)); got != want {
			t.Errorf("after %d s: %t", seconds, got)
		}
	}
}

func TestOnlyAMergeOutOfTheChainMakesItsRunsUrgent(t *testing.T) {
	for _, c := range []struct {
		aside  bool
		wanted []object.ID
		urgent bool
	}{{true, []object.ID{"old"}, true}, {true, nil, false}, {false, []object.ID{"old"}, false}} {
		p := proving{shown: map[string]Shown{}}
		p.take(&inquiry{proof: &Proof{}, wanted: c.wanted}, c.aside)
		if p.urgent != c.urgent {
			t.Errorf("%+v: urgent is %t", c, p.urgent)
		}
	}
}

func TestAVerdictUsesUpItsOwnRunsOnly(t *testing.T) {
	const others = "m:green other:silent stuck:red"
	s := stateOf(others + " own:green old:green new:green stuck:silent")
	s.Proofs = []Proof{{Key: "a", Trees: asksBoth}, {Key: "b", Trees: Trees{Base: "m", Red: "m"}}}
	s.close(Decision{Vacuous: []string{"a", "b"}, Undecided: []Undecided{{Key: "c", Run: runOf("stuck:silent")}}})
	if s.shown() != others || len(s.Proofs) > 0 {
		t.Errorf("left: %s, %+v", s.shown(), s.Proofs)
	}
}

func TestARepeatUsesUpOnlyTheRunBehindItsFinding(t *testing.T) {
	s, chain := stateOf("m:green old:red other:red"), chainOf("", "")
	proof := &Proof{Trees: Trees{Main: "before", Base: "before", Own: "own", Old: "old"}, Doubts: &checks.Doubts{Old: &checks.GateRun{}}}
	var p proving
	holds := s.keepsHolding(Rules{}, proof, Tip{Tree: "own", Asks: Questions{Base: "m", Old: "old"}}, chain, at(0), &p)
	if got := fmt.Sprint(holds, " ", s.shown(), p.repeats); got != "true m:green other:red[old]" {
		t.Errorf("got %s", got)
	}
}

func TestALandingCountsTheTestsThatEachMergeAdds(t *testing.T) {
	s := stateOf("ma:green=Add,~Sub mab:green=Add,Mul,New,Sub mabcd:green=Add,Div,Mul,New,Sub")
	p := proving{shown: map[string]Shown{"b": {}, "c": {}, "d": {}}}
	shown := s.landing(p, chainOf("abcd", "").Tips, 4, s.Runs[2])
	// a is exempt, and no run tells what c added from what d did.
	for key, want := range map[string]record.Proof{"a": {}, "b": {Tests: 5, Added: 2}, "c": {Tests: 5}, "d": {Tests: 5}} {
		if shown[key].Proof != want {
			t.Errorf("%s: %+v, want %+v", key, shown[key].Proof, want)
		}
	}
}

func TestAHeldProofOutlivesItsBasisOnlyOnTheSameTermsAndMain(t *testing.T) {
	held := Proof{Terms: "t", Basis: "b", Trees: asksOld, Doubts: &checks.Doubts{}}
	for name, c := range map[string]struct {
		asks Questions
		main object.ID
		want bool
	}{
		"the same":    {Questions{Terms: "t"}, "m", true},
		"other terms": {Questions{Terms: "u"}, "m", false},
		"a new main":  {Questions{Terms: "t"}, "mx", false},
		"approved":    {Questions{Terms: "t", Approved: true}, "m", false},
	} {
		if got := held.restsOn(Tip{Asks: c.asks}, Tip{Tree: c.main}); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

func TestAProofNeedsTheTreesOfItsOpenQuestions(t *testing.T) {
	for want, proof := range map[string]Proof{
		"[old new m]": {Trees: asksBoth},
		"[new m]":     {Trees: asksBoth, OldPassed: true},
		"[old m]":     {Trees: asksOld},
		"[]":          {Trees: asksBoth, OldPassed: true, RedFailed: true},
		"[m own]":     {Trees: asksNeither, Doubted: true},
	} {
		if got := fmt.Sprint(proof.open()); got != want {
			t.Errorf("%+v: %s, want %s", proof, got, want)
		}
	}
}

func TestAProofThatEndsFreesOnlyARequestThatItKeptOut(t *testing.T) {
	for _, c := range []struct {
		proof Proof
		freed bool
	}{{Proof{}, false}, {Proof{Slow: true}, true}, {Proof{Doubts: &checks.Doubts{}}, true}} {
		c.proof.Key = "a"
		s := &State{Proofs: []Proof{c.proof}}
		if freed := s.enrol([]Tip{{Key: "a", Asks: Questions{Basis: "new"}}}, Tip{Tree: "m"}); freed != c.freed {
			t.Errorf("%+v: %t", c.proof, freed)
		}
	}
}

func TestOnlyTheNewestAnswersAreShelved(t *testing.T) {
	s := &State{}
	for i := range keptProofs + 1 {
		s.Proofs = append(s.Proofs, Proof{Key: fmt.Sprint(i), RedFailed: true})
	}
	s.Proofs = append(s.Proofs, Proof{Key: "unanswered"}, Proof{Key: "queued"})
	s.shelve([]Tip{{Key: "queued"}})
	for key, kept := range map[string]bool{"0": false, "1": true, "unanswered": false, "queued": true} {
		if (s.proof(key) != nil) != kept {
			t.Errorf("%s should be kept: %t", key, kept)
		}
	}
}

func TestRereadingARunEndsOnlyTheProofThatRestsOnIt(t *testing.T) {
	s := stateOf("ma:green mb:green")
	s.Proofs = []Proof{{Key: "a", OldPassed: true, OldRun: new(s.Runs[0])}, {Key: "b", OldPassed: true, OldRun: new(s.Runs[1])}}
	s.Take(s.Runs[0], Outcome{Result: Red}, at(1))
	if s.proof("a").OldPassed || !s.proof("b").OldPassed {
		t.Errorf("%+v", s.Proofs)
	}
}
