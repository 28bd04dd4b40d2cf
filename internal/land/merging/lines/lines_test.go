package lines

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func text(words string) []string { return strings.Split(words, "|") }

func TestHunksRebuildTheNewTextAndNeverTouch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (made []string) {
		for range random.IntN(14) {
			made = append(made, []string{"a", "b", " c", "", "}"}[random.IntN(5)])
		}
		return made
	}
	for range 5000 {
		before, after := some(), some()
		var rebuilt []string
		done := 0
		for i, hunk := range Diff(before, after) {
			rebuilt = append(rebuilt, before[done:hunk.Old.Start]...)
			if i > 0 && hunk.Old.Start <= done || hunk.New.Start != len(rebuilt) {
				t.Fatalf("%q to %q: hunk %d of %v is out of place", before, after, i, Diff(before, after))
			}
			rebuilt, done = append(rebuilt, hunk.New.Of(after)...), hunk.Old.End
		}
		rebuilt = append(rebuilt, before[done:]...)
		if !slices.Equal(rebuilt, after) {
			t.Fatalf("%q to %q gave %q", before, after, rebuilt)
		}
	}
}

func TestInsertionStandsWhereItWasTyped(t *testing.T) {
	for name, row := range map[string]struct{ before, after, want string }{
		"a function that ends as the last does": {"a {| x|}", "a {| x|}||b {| x|}", "|b {| x|}"},
		"one that starts as the next does":      {"|@Test|z", "|@Test|a||@Test|z", "@Test|a|"},
		"an element of an array":                {"[| {|  z| }|]", "[| {|  a| }| {|  z| }|]", " {|  a| }"},
	} {
		hunks := Diff(text(row.before), text(row.after))
		if len(hunks) != 1 || !slices.Equal(hunks[0].New.Of(text(row.after)), text(row.want)) {
			t.Errorf("%s: got %v", name, hunks)
		}
	}
}

func TestDiffPastItsLimitIsOneHunk(t *testing.T) {
	var before, after []string
	for i := range maxEdits {
		before, after = append(before, "same", "old"+strconv.Itoa(i)), append(after, "same", "new")
	}
	whole := Span{1, len(before)}
	if got := Diff(before, after); !slices.Equal(got, []Hunk{{whole, whole}}) {
		t.Errorf("got %d hunks", len(got))
	}
}

func TestContestedLeavesOutWhatMerges(t *testing.T) {
	ours, theirs := Contested(text("a|b|c|d|e|f|g"), text("A|b|C|d|e|f|G"), text("A|b|x|y|d|E|f|g"))
	if !slices.Equal(ours, []Span{{2, 3}}) || !slices.Equal(theirs, []Span{{2, 4}}) {
		t.Errorf("got %v and %v", ours, theirs)
	}
}

func TestTraceFollowsAPlaceBack(t *testing.T) {
	for name, row := range map[string]struct {
		before  string
		was     Span
		touched bool
	}{
		"lines were added above":   {"b|c|d|e", Span{1, 2}, false},
		"lines were removed above": {"0|1|a|b|c|d|e", Span{4, 5}, false},
		"a change below":           {"a|b|c|d|E", Span{2, 3}, false},
		"it was rewritten":         {"a|b|x|y|d|e", Span{2, 4}, true},
		"it was added":             {"a|b|d|e", Span{2, 2}, true},
	} {
		was, touched := Trace([]Span{{2, 3}}, text(row.before), text("a|b|c|d|e"))
		if was[0] != row.was || touched != row.touched {
			t.Errorf("%s: got %v, %t", name, was, touched)
		}
	}
}
