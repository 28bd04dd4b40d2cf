package gatestate

import (
	"fmt"
	"testing"

	"landbot/internal/git/object"
)

func TestEachTreeUnderTestIsSomeonesOrMains(t *testing.T) {
	state := State{Proofs: []Proof{{Key: "b", Trees: Trees{Own: "own", Old: "old", Red: "red"}}}}
	chain := Chain{Tips: []Tip{{Tree: "main"}, {Key: "a", Tree: "one"}, {Key: "b", Tree: "two"}}}
	for tree, want := range map[object.ID]string{"main": " 0 true", "two": "b 2 true", "own": "b 1 true", "old": "b 1 true", "red": "b 1 true", "stale": " 0 false"} {
		if key, merges, found := state.Whose(tree, chain); fmt.Sprint(key, " ", merges, " ", found) != want {
			t.Errorf("%s: got %q, %d, %t", tree, key, merges, found)
		}
	}
}
