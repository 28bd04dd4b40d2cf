package gatestate

import (
	"cmp"
	"slices"
	"time"

	"landbot/internal/git/object"
)

const (
	// keptGreens is how many green trees outside the chain are remembered, in case they come back.
	keptGreens = 32
	// retestRedMain is how long a red main is believed. After that it may have been an outage.
	retestRedMain = 2 * time.Minute
	// stalledLife is how long a run that never began is reported, if no other run follows it.
	stalledLife = 24 * time.Hour
)

// Forget drops what no longer means anything.
func (s *State) Forget(rules Rules, chain Chain, now time.Time) {
	if s.Policy != rules.Policy {
		*s = State{Policy: rules.Policy, History: s.History}
	}
	// The reverted work passed these runs and broke the branch all the same. Trees do not say
	// whose work they hold, so every green run goes.
	if chain.Revert != "" && chain.Revert != s.Revert {
		s.Revert = chain.Revert
		// Reverting ignored files changes no sifted tree, so there nothing else would end the other runs.
		s.Drop(func(run Run) bool { return run.Result == Green || rules.Ignores })
		if rules.Ignores {
			s.RedMain = nil
		}
		for i := range s.Proofs {
			s.Proofs[i].OldPassed, s.Proofs[i].OldRun = false, nil
		}
	}
	if s.Stalled != nil && now.Sub(cmp.Or(s.Stalled.Ended, s.Stalled.Started)) > stalledLife {
		s.Stalled = nil
	}
	s.voidWaivers(chain)
	if chain.Partial {
		return
	}
	s.shelve(chain.all())
	s.prune(chain)
	red := s.RedMain
	if red != nil && now.Sub(red.Ended) > retestRedMain && len(s.Running()) == 0 && s.trial(red.Tree).Failures > rules.Retries {
		s.Drop(func(run Run) bool { return run.Result == Red })
	}
}

// voidWaivers drops the waived runs whose tree is no longer waived. A waiver held for one place in
// the chain only, and proves nothing about a tree that is now main.
func (s *State) voidWaivers(chain Chain) {
	s.Drop(func(run Run) bool {
		stillWaived := func(tip Tip) bool { return tip.Tree == run.Tree && tip.Waived }
		return run.Waived && run.Result == Green && !slices.ContainsFunc(chain.Tips, stillWaived)
	})
}

// prune forgets the runs on trees that neither the chain nor a proof needs, which frees their slots.
func (s *State) prune(chain Chain) {
	wanted := map[object.ID]bool{}
	for _, tip := range slices.Concat(chain.Tips, chain.Suspects) {
		wanted[tip.Tree] = true
	}
	for _, tree := range s.ProofTrees() {
		wanted[tree] = true
	}
	spare := keptGreens
	for i, run := range slices.Backward(s.Runs) {
		switch {
		case wanted[run.Tree]:
		case run.Result == Green && spare > 0:
			spare--
		default:
			s.Runs = slices.Delete(s.Runs, i, i+1)
		}
	}
}

// followMain ends the belief that main is red, once main has moved or passed. The fault may have
// lain outside the code, so a run begun before main's green one says nothing against its tree.
func (s *State) followMain(main Tip) {
	if s.RedMain == nil {
		return
	}
	passed, recovered := s.last(main.Tree, Green)
	if recovered || s.RedMain.Tree != main.Tree {
		s.RedMain = nil
	}
	if recovered {
		s.Drop(func(run Run) bool { return run.Result != Green && run.Begun().Before(passed.Begun()) })
	}
}
