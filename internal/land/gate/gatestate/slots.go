package gatestate

import (
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/queue"
)

// retrySpacing keeps a short outage from using up all the tries of a tree.
const retrySpacing = 5 * time.Second

// share is how one step divides the slots between the chain and the proofs.
type share struct {
	trials  []queue.Trial // of the tips, as the planner is to see them
	planner int           // the slots that it is to believe it has
	proofs  []object.ID   // the trees that want the others
	kept    int           // how many of those are sure of one
}

// share gives proofs the free slots before the planner can spend them on guesses, but one to a chain
// that has no run at all.
func (s *State) share(rules Rules, tips []Tip, p proving) share {
	sh := share{trials: s.Trials(tips)}
	awaited := p.mask(rules, sh.trials)
	if ahead, waits := waitsAhead(tips, sh.trials, p.blocked); awaited > 0 && waits {
		sh.proofs = append(sh.proofs, ahead)
	}
	for _, tree := range p.wanted {
		if !slices.Contains(sh.proofs, tree) {
			sh.proofs = append(sh.proofs, tree)
		}
	}
	free, outside := rules.Slots, 0
	for _, run := range s.occupying(tips, p) {
		free--
		if !slices.ContainsFunc(tips, func(tip Tip) bool { return tip.Tree == run.Tree }) {
			outside++
		}
	}
	if len(tips) > 1 && !p.urgent && !slices.ContainsFunc(sh.trials[1:], func(trial queue.Trial) bool { return trial.Running }) {
		free--
	}
	sh.kept = min(len(sh.proofs), max(0, free))
	sh.planner = rules.Slots - outside - sh.kept + awaited
	return sh
}

// waitsAhead finds the prefix before the first outstanding proof, if it is untested and holds a merge
// that needs no proof runs, which is not to wait for another's.
func waitsAhead(tips []Tip, trials []queue.Trial, blocked int) (object.ID, bool) {
	plain := func(tip Tip) bool { return tip.Asks.Old == "" && tip.Asks.Red == "" }
	tried := func(trial queue.Trial) bool { return trial != untried }
	return tips[blocked-1].Tree, slices.ContainsFunc(tips[1:blocked], plain) && !slices.ContainsFunc(trials[1:blocked], tried)
}

// occupying lists the runs under way that give their slot to no other.
func (s *State) occupying(tips []Tip, p proving) []Run {
	return slices.DeleteFunc(s.Running(), func(run Run) bool {
		return slices.Contains(p.repeats, run.Tree) && !slices.ContainsFunc(tips, func(tip Tip) bool { return tip.Tree == run.Tree })
	})
}

// allot stops and starts what the planner and the proofs ask for, as far as the slots go.
func (s *State) allot(rules Rules, tips []Tip, plan queue.Plan, sh share, p proving, now time.Time) Decision {
	needed := s.ProofTrees()
	for _, k := range plan.Stop {
		if !slices.Contains(needed, tips[k].Tree) {
			s.Drop(func(run Run) bool { return run.Tree == tips[k].Tree && run.Result == Running })
		}
	}
	var decision Decision
	free := rules.Slots - len(s.occupying(tips, p))
	for _, k := range plan.Start {
		if len(s.Proofs) == 0 || tips[k].Waived || len(decision.Start) < free-sh.kept {
			s.start(&decision, tips[0], tips[k], now)
		}
	}
	for _, tree := range sh.proofs {
		if len(decision.Start) < free {
			s.start(&decision, tips[0], s.tipOf(tips, tree), now)
		}
	}
	for _, tree := range p.repeats {
		spare := rules.Slots - len(s.Running()) - len(decision.Start)
		switch {
		case spare > 0:
			s.start(&decision, tips[0], s.tipOf(tips, tree), now)
		case spare < 0:
			s.Drop(func(run Run) bool { return run.Tree == tree && run.Result == Running })
		}
	}
	return decision
}

// tipOf is the tip at which to test a tree for a proof, which nothing waives.
func (s *State) tipOf(tips []Tip, tree object.ID) Tip {
	if at := slices.IndexFunc(tips, func(tip Tip) bool { return tip.Tree == tree }); at >= 0 {
		return Tip{Commit: tips[at].Commit, Tree: tree}
	}
	tip := Tip{Commit: tips[0].Commit, Tree: tree}
	for _, proof := range s.Proofs {
		switch tree {
		case proof.Base: // it answers a question only by standing in for main
		case proof.Old:
			tip.Question = checks.AskOld
		case proof.Red:
			tip.Question = checks.AskRed
		}
	}
	return tip
}

// start adds a tip to those that get a run, if it can have one now.
func (s *State) start(decision *Decision, main, tip Tip, now time.Time) {
	trial := s.trial(tip.Tree)
	last, undecided := s.last(tip.Tree, Inconclusive)
	switch {
	case trial.Running, slices.ContainsFunc(decision.Start, func(other Tip) bool { return other.Tree == tip.Tree }):
		// Two prefixes can end in the same tree.
	case undecided && now.Sub(last.Started) < retrySpacing:
		decision.Delayed = true
	default:
		// Where there are tests, a tree that was seen to fail must be seen to pass.
		tip.Waived = tip.Waived && (trial.Failures == 0 || main.Waived)
		decision.Start = append(decision.Start, tip)
	}
}
