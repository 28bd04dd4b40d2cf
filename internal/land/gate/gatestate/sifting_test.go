package gatestate

import (
	"maps"
	"reflect"
	"testing"

	"landbot/internal/git/object"
)

// In these tests a sifted tree's name is in capitals.

func TestSiftingRenamesEveryTreeOfACopy(t *testing.T) {
	chain := func(m, a, old, red, suspect, aside object.ID) Chain {
		return Chain{
			Tips:     []Tip{{Tree: m}, {Tree: a, Asks: Questions{Base: m, Old: old, Red: red}}, {Tree: "whole"}},
			Suspects: []Tip{{Tree: suspect}}, Aside: []Tip{{Tree: aside}},
		}
	}
	whole := chain("m", "a", "o", "r", "s", "d")
	got := Sifting{"m": "M", "a": "A", "o": "O", "r": "R", "s": "S", "d": "D"}.Apply(whole)
	if !reflect.DeepEqual(got, chain("M", "A", "O", "R", "S", "D")) {
		t.Errorf("got %+v", got)
	}
	if trees := whole.Trees(); !reflect.DeepEqual(trees, []object.ID{"m", "a", "whole", "s", "d", "m", "o", "r"}) {
		t.Errorf("the whole chain has %v", trees)
	}
}

func TestWholesAreTheChainsFirstAndTheProofsOwn(t *testing.T) {
	type wholes = map[object.ID]object.ID
	s := State{
		Proofs: []Proof{{Trees: Trees{Main: "M", Base: "B", Own: "W", Old: "O", Red: "R"}}, {Trees: Trees{Own: "mabc", Old: "never"}}},
		Wholes: wholes{"M": "earlier", "B": "b", "W": "w", "O": "o", "R": "r", "GONE": "gone", "mabc": "tested whole now"},
	}
	s.NoteWholes(chainOf("abc", ""), Sifting{"m": "M", "ma": "A", "mab": "A"})
	if want := (wholes{"M": "m", "A": "ma", "B": "b", "W": "w", "O": "o", "R": "r"}); !maps.Equal(s.Wholes, want) {
		t.Errorf("got %v", s.Wholes)
	}
	if s.Whole("A") != "ma" || s.Whole("mabc") != "mabc" {
		t.Errorf("got %s and %s", s.Whole("A"), s.Whole("mabc"))
	}
}

func TestOnlyThisRedMainHasWholeTreesTested(t *testing.T) {
	red := State{Policy: "p", RedMain: &Run{Tree: "M"}}
	green := State{Policy: "p"}
	rules := Rules{Policy: "p"}
	if !red.TestsWhole(rules, "M") || red.TestsWhole(rules, "N") || red.TestsWhole(Rules{Policy: "q"}, "M") || green.TestsWhole(rules, "M") {
		t.Error("misjudged")
	}
}

func TestRevertEndsEveryRunWhereItMayChangeNoSiftedTree(t *testing.T) {
	for ignores, want := range map[bool]string{false: "m:red@1 mab:running@1", true: ""} {
		s, chain := stateOf("m:red@1 ma:green@1 mab:running@1"), chainOf("ab", "")
		s.RedMain, chain.Revert = new(s.Runs[0]), "revert"
		s.Forget(Rules{Ignores: ignores}, chain, at(2))
		if s.shown() != want || (s.RedMain == nil) != ignores {
			t.Errorf("with Ignores %t: got %q and %v", ignores, s.shown(), s.RedMain)
		}
	}
}
