package gatestate

import (
	"slices"

	"landbot/internal/git/object"
)

// Whose says for which request a tree is tested, and how many merges it has on top of main. The key
// is empty for main itself. A tree that nothing waits for any more is not found.
func (s *State) Whose(tree object.ID, chain Chain) (key string, merges int, found bool) {
	for k, tip := range chain.Tips {
		if tip.Tree == tree {
			return tip.Key, k, true
		}
	}
	for _, proof := range s.Proofs {
		if slices.Contains([]object.ID{proof.Own, proof.Old, proof.Red}, tree) {
			return proof.Key, 1, true
		}
	}
	return "", 0, false
}
