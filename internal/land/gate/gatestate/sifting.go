package gatestate

import (
	"cmp"
	"slices"

	"landbot/internal/git/object"
)

// Sifting maps whole trees to what is left of each without its ignored files. The state knows a tree
// only by that, so trees that differ in nothing else share their runs, suspicions and proofs.
type Sifting map[object.ID]object.ID

// TestsWhole reports whether main, given sifted, is red. No other tree is sifted then, since the
// cure may lie in any file.
func (s *State) TestsWhole(rules Rules, main object.ID) bool {
	return s.Policy == rules.Policy && s.RedMain != nil && s.RedMain.Tree == main
}

// Trees lists every tree that the chain names: main, then the prefixes from the shortest, then the rest.
func (c Chain) Trees() []object.ID {
	var trees, asked []object.ID
	for _, tip := range c.all() {
		trees, asked = append(trees, tip.Tree), append(asked, tip.Asks.Base, tip.Asks.Old, tip.Asks.Red)
	}
	return slices.DeleteFunc(append(trees, asked...), func(tree object.ID) bool { return tree == "" })
}

// Apply gives the chain with sifted trees in the place of whole ones.
func (f Sifting) Apply(chain Chain) Chain {
	for _, tips := range []*[]Tip{&chain.Tips, &chain.Suspects, &chain.Aside} {
		*tips = slices.Clone(*tips)
		for i := range *tips {
			tip := &(*tips)[i]
			for _, tree := range []*object.ID{&tip.Tree, &tip.Asks.Base, &tip.Asks.Old, &tip.Asks.Red} {
				*tree = cmp.Or(f[*tree], *tree)
			}
		}
	}
	return chain
}

// NoteWholes remembers which whole tree stands for each sifted one, of a chain that is still whole and
// of the proofs, which outlive it. The first that fits counts, so no run is made from a later merge
// than it need be.
func (s *State) NoteWholes(chain Chain, sifting Sifting) {
	wholes := map[object.ID]object.ID{}
	for _, proof := range s.Proofs {
		for _, tree := range []object.ID{proof.Main, proof.Base, proof.Own, proof.Old, proof.Red} {
			if whole, found := s.Wholes[tree]; found {
				wholes[tree] = whole
			}
		}
	}
	for _, whole := range slices.Backward(chain.Trees()) {
		delete(wholes, whole)
		if sifted, found := sifting[whole]; found {
			wholes[sifted] = whole
		}
	}
	s.Wholes = wholes
}

// Whole is the tree that a sifted one stands for. Any other stands for itself.
func (s *State) Whole(tree object.ID) object.ID { return cmp.Or(s.Wholes[tree], tree) }
