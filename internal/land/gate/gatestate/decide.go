package gatestate

import (
	"slices"
	"time"

	"landbot/internal/queue"
)

// Decision is what one step found. Land and Stuck count merges from 1.
type Decision struct {
	Land      int              // so many merges may land
	Stuck     int              // this merge is to be set aside, unblamed
	MainRed   bool             // main fails by itself
	Run       Run              // the one behind Land, Stuck or MainRed
	Culprits  []Suspect        // to be refused
	Vacuous   []string         // to be refused under red_first, by key
	Undecided []Undecided      // to be set aside, unblamed
	Shown     map[string]Shown // by key, for those of the merges to land that the tests check applies to
	// Rebuild is set when a merge leaves the chain or regains its place, so that the runs can only
	// be planned on a new chain.
	Rebuild bool
	Start   []Tip // each is to get a run, all begun at one time
	Delayed bool  // a run is due shortly
}

// Undecided is a request whose proof needs a run that keeps giving no verdict.
type Undecided struct {
	Key string
	Run Run
}

// Decide concludes what it can from the runs, drops those that are to stop, and says which to start.
func (s *State) Decide(rules Rules, chain Chain, now time.Time) Decision {
	s.followMain(chain.main())
	s.Forgive(rules, chain.main())
	var decision Decision
	switch {
	case chain.Partial:
		decision = s.Clone().landOnly(rules, chain, now)
	case s.release(chain):
		decision.Rebuild = true
	default:
		decision = s.advance(rules, chain, now)
	}
	// Main counts as red while it is tested again.
	if s.RedMain != nil && decision.Land+decision.Stuck == 0 {
		decision.Run, decision.MainRed = *s.RedMain, true
	}
	return decision
}

// landOnly decides no more than whether something may land. It is given a copy to work on.
func (s State) landOnly(rules Rules, chain Chain, now time.Time) Decision {
	// A landing would end the suspicions, and with them what their runs have shown.
	if len(s.Suspects) > 0 {
		return Decision{}
	}
	decision := s.advance(rules, chain, now)
	if decision.Land == 0 {
		return Decision{}
	}
	return Decision{Land: decision.Land, Run: decision.Run, Shown: decision.Shown}
}

// advance lets the proofs speak first, since they may change the chain, and then plans the runs.
func (s *State) advance(rules Rules, chain Chain, now time.Time) Decision {
	p := s.prove(rules, chain, now)
	if p.Rebuild {
		return p.Decision
	}
	s.prune(chain)
	culprits := s.convict(p.trusted(chain.Tips))
	decision := s.conclude(rules, chain, p, now)
	decision.Culprits = append(culprits, decision.Culprits...)
	return decision
}

// plan lets the waived merges at the front go first, and leaves the rest to the planner.
func (s *State) plan(rules Rules, tips []Tip, sh share) queue.Plan {
	all := sh.trials
	waived := 0
	for waived+1 < len(tips) && tips[waived+1].Waived {
		waived++
	}
	rebuilding := slices.ContainsFunc(s.Running(), func(run Run) bool { return run.Waived })
	switch {
	case rebuilding && !tips[0].Waived:
		return queue.Plan{} // it lands once its files are rebuilt, which would make any other run stale
	case !rebuilding && waived > 0 && all[waived] == untried:
		return queue.Plan{Start: []int{waived}}
	}
	return queue.Next(queue.Snapshot{
		Main: all[0], Chain: all[1:], Slots: sh.planner, Retries: rules.Retries, History: s.History, Suspects: len(s.Suspects),
	})
}

// conclude makes a plan and carries it out, as far as it concerns the state.
func (s *State) conclude(rules Rules, chain Chain, p proving, now time.Time) Decision {
	tips := chain.Tips
	sh := s.share(rules, tips, p)
	plan := s.plan(rules, tips, sh)
	switch {
	case plan.Land > 0:
		run, _ := s.last(tips[plan.Land].Tree, Green)
		return Decision{Land: plan.Land, Run: run, Shown: s.landing(p, tips, plan.Land, run)}
	case plan.Suspect > 0:
		return s.suspect(rules, chain.main(), tips[plan.Suspect], now)
	case plan.Stuck > 0:
		return Decision{Stuck: plan.Stuck, Run: s.giveUp(chain.main(), tips[plan.Stuck]), Rebuild: true}
	case plan.MainRed:
		red, _ := s.last(chain.main().Tree, Red)
		news := s.RedMain == nil
		s.RedMain = &red
		if news && len(chain.Aside) > 0 {
			return Decision{Rebuild: true} // their proofs need no longer wait for those ahead to land
		}
	}
	return s.allot(rules, tips, plan, sh, p, now)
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
	var decision Decision
	s.start(&decision, main, main, now)
	return decision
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
