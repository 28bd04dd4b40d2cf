package gatestate

import (
	"slices"
	"time"

	"landbot/internal/queue"
)

// retrySpacing keeps a short outage from using up all the tries of a tree.
const retrySpacing = 5 * time.Second

// Decision is what one step found. Land and Stuck count merges from 1.
type Decision struct {
	Land     int       // so many merges may land
	Stuck    int       // this merge is to be set aside, unblamed
	MainRed  bool      // main fails by itself
	Run      Run       // the one behind Land, Stuck or MainRed
	Culprits []Suspect // to be refused
	// Rebuild is set when a merge leaves the chain or regains its place, so that the runs can only
	// be planned on a new chain.
	Rebuild bool
	Start   []Tip // each is to get a run, all begun at one time
	Delayed bool  // a run is due shortly
}

// Decide concludes what it can from the runs, drops those that are to stop, and says which to start.
func (s *State) Decide(rules Rules, chain Chain, now time.Time) Decision {
	s.followMain(chain.main())
	var decision Decision
	switch {
	case chain.Partial:
		// A landing would end the suspicions, and with them what their runs have shown.
		if len(s.Suspects) == 0 {
			decision = s.conclude(rules, chain, queue.Plan{Land: s.plan(rules, chain.Tips).Land}, now)
		}
	case s.release(chain):
		decision.Rebuild = true
	default:
		culprits := s.convict(chain.Tips)
		decision = s.conclude(rules, chain, s.plan(rules, chain.Tips), now)
		decision.Culprits = append(culprits, decision.Culprits...)
	}
	// Main counts as red while it is tested again.
	if s.RedMain != nil && decision.Land+decision.Stuck == 0 {
		decision.Run, decision.MainRed = *s.RedMain, true
	}
	return decision
}

// plan lets the waived merges at the front go first, and leaves the rest to the planner.
func (s *State) plan(rules Rules, tips []Tip) queue.Plan {
	all := s.Trials(tips)
	waived := 0
	for waived+1 < len(tips) && tips[waived+1].Waived {
		waived++
	}
	rebuilding := slices.ContainsFunc(s.Running(), func(run Run) bool { return run.Waived })
	switch {
	case rebuilding && !tips[0].Waived:
		return queue.Plan{} // it lands once its files are rebuilt, which would make any other run stale
	case !rebuilding && waived > 0 && all[waived] == (queue.Trial{}):
		return queue.Plan{Start: []int{waived}}
	}
	return queue.Next(queue.Snapshot{
		Main: all[0], Chain: all[1:], Slots: rules.Slots, Retries: rules.Retries, History: s.History, Suspects: len(s.Suspects),
	})
}

// conclude carries a plan out, as far as it concerns the state.
func (s *State) conclude(rules Rules, chain Chain, plan queue.Plan, now time.Time) Decision {
	tips := chain.Tips
	switch {
	case plan.Land > 0:
		run, _ := s.last(tips[plan.Land].Tree, Green)
		return Decision{Land: plan.Land, Run: run}
	case plan.Suspect > 0:
		return s.suspect(rules, chain.main(), tips[plan.Suspect], now)
	case plan.Stuck > 0:
		return Decision{Stuck: plan.Stuck, Run: s.giveUp(chain.main(), tips[plan.Stuck]), Rebuild: true}
	case plan.MainRed:
		red, _ := s.last(chain.main().Tree, Red)
		s.RedMain = &red
	}
	for _, k := range plan.Stop {
		s.Drop(func(run Run) bool { return run.Tree == tips[k].Tree && run.Result == Running })
	}
	return s.start(tips, plan.Start, now)
}

// suspect takes the first merge out of the chain, and convicts it at once if main's run is fresh.
func (s *State) suspect(rules Rules, main, first Tip, now time.Time) Decision {
	failed, _ := s.last(first.Tree, Red)
	suspect, onlyMain := Suspect{Key: first.Key, Base: main.Tree, Run: failed}, []Tip{main}
	if !rules.Fixed || s.hasAlibi(suspect, onlyMain) {
		s.Suspects = append(s.Suspects, suspect)
		return Decision{Culprits: s.convict(onlyMain), Rebuild: true}
	}
	// Every later tree of a fixed chain holds the suspect, so only main is worth a run.
	s.Drop(func(run Run) bool { return run.Result == Running && run.Tree != main.Tree })
	return s.start(onlyMain, []int{0}, now)
}

// giveUp returns the run that explains why nothing can judge the first merge, and gives both trees
// their tries back for when it returns.
func (s *State) giveUp(main, first Tip) Run {
	why, found := s.last(first.Tree, Inconclusive)
	if !found {
		why, _ = s.last(main.Tree, Inconclusive)
	}
	s.Drop(func(run Run) bool {
		return run.Result == Inconclusive && (run.Tree == main.Tree || run.Tree == first.Tree)
	})
	return why
}

// start lists the tips of those prefixes that can have a run now.
func (s *State) start(tips []Tip, prefixes []int, now time.Time) Decision {
	var decision Decision
	for _, k := range prefixes {
		tip, trial := tips[k], s.trial(tips[k].Tree)
		last, undecided := s.last(tip.Tree, Inconclusive)
		switch {
		case trial.Running, slices.ContainsFunc(decision.Start, func(other Tip) bool { return other.Tree == tip.Tree }):
			// Two prefixes can end in the same tree.
		case undecided && now.Sub(last.Started) < retrySpacing:
			decision.Delayed = true
		default:
			// Where there are tests, a tree that was seen to fail must be seen to pass.
			tip.Waived = tip.Waived && (trial.Failures == 0 || tips[0].Waived)
			decision.Start = append(decision.Start, tip)
		}
	}
	return decision
}
