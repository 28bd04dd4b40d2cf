package gatestate

import (
	"slices"
	"time"

	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
	"landbot/internal/queue"
	"landbot/internal/record"
)

// slowBy is how much longer than two of the gate's runs a proof's may take while others wait for it.
const slowBy = 2 * time.Second

// Shown is what a merge's proof came to.
type Shown struct {
	record.Proof      // but for Edited, which no run tells
	OldRun       *Run // to be read again before the push
}

// proving is what the proofs make of one step.
type proving struct {
	Decision // its Rebuild, Culprits, Vacuous and Undecided

	blocked int          // the first merge whose proof is outstanding, from 1; past the chain if there is none
	lossy   map[int]bool // the green prefixes that lose tests
	shown   map[string]Shown
	wanted  []object.ID // trees that need a run, in the order of the queue
	urgent  bool        // a merge that is out of the chain waits for one of those
	repeats []object.ID // trees that are tested only while nothing else needs their slots
}

// prove takes every proof as far as the runs allow.
func (s *State) prove(rules Rules, chain Chain, now time.Time) proving {
	p := proving{blocked: len(chain.Tips), shown: map[string]Shown{}}
	tips := slices.Concat(chain.Aside, chain.Tips[1:])
	p.Rebuild = s.enrol(tips, chain.main())
	p.lossy = s.losses(rules, chain.Tips)
	for i, tip := range tips {
		proof, k := s.proof(tip.Key), i-len(chain.Aside)+1
		if proof == nil {
			p.Rebuild = p.Rebuild || k < 1
			continue
		}
		before := *proof
		if !s.keepsHolding(rules, proof, tip, chain, now, &p) {
			q := s.inquire(rules, proof, tip, chain, now)
			proof.Slow = q.open && (proof.Slow || k >= 1 && s.keepsWaiting(proof, chain.Tips[k+1:], now))
			if q.open && k >= 1 {
				p.blocked = min(p.blocked, k)
			}
			p.take(q, k < 1)
		}
		news := before.Doubted != proof.Doubted || before.Lossy != proof.Lossy || before.Doubts != proof.Doubts
		misplaced := (proof.aside() || proof.holds(tip)) != (k < 1)
		p.Rebuild = p.Rebuild || news || misplaced
	}
	s.close(p.Decision)
	return p
}

// keepsHolding reports whether a proof's findings stand, and has their run repeated if main has moved.
func (s *State) keepsHolding(rules Rules, proof *Proof, tip Tip, chain Chain, now time.Time, p *proving) bool {
	main := chain.main()
	if !proof.holds(tip) {
		proof.Repeating = false
		return false
	}
	due := proof.Main != main.Tree
	if proof.Repeating {
		due = proof.Own == "" // a repeat runs to its end, however main moves
	}
	if due && proof.Doubts.Any() && tip.Asks.Base == main.Tree {
		used := proof.repeated() // a verdict is used once
		s.Drop(func(run Run) bool { return run.Tree == used && used != main.Tree })
		proof.aim(tip, chain, main.Tree, now)
		proof.Repeating = true
	}
	if !proof.Repeating || proof.Own == "" {
		return true
	}
	q := &inquiry{state: s, rules: rules, proof: proof, tip: tip}
	if !q.repeat() {
		proof.Doubts = nil
		return false
	}
	p.repeats = append(p.repeats, q.wanted...)
	if proof.Repeating && s.trial(proof.repeated()).Running {
		p.repeats = append(p.repeats, proof.repeated())
	}
	return true
}

func (s *State) inquire(rules Rules, proof *Proof, tip Tip, chain Chain, now time.Time) *inquiry {
	s.follow(rules, proof, tip, chain, now)
	q := &inquiry{state: s, rules: rules, proof: proof, tip: tip}
	q.ask()
	if q.stale && !q.doubt {
		proof.aim(tip, chain, s.ground(rules, tip, chain.main()), now)
		q = &inquiry{state: s, rules: rules, proof: proof, tip: tip}
		q.ask()
	}
	proof.Doubted = q.doubt && q.open
	if proof.holds(tip) && s.RedMain != nil {
		proof.Main = chain.main().Tree // its findings last until main moves, and not what stood in for main
	}
	if rules.Reports {
		q.run(chain.main().Tree) // every landing is compared with main's report
	}
	return q
}

// keepsWaiting reports whether a later merge has passed, and would have landed sooner without this one.
func (s *State) keepsWaiting(proof *Proof, later []Tip, now time.Time) bool {
	return slices.ContainsFunc(later, func(tip Tip) bool {
		passed, found := s.last(tip.Tree, Green)
		return found && slices.ContainsFunc(proof.asked(), func(tree object.ID) bool {
			run, running := s.last(tree, Running)
			return running && now.Sub(run.Started) > 2*passed.Ended.Sub(passed.Started)+slowBy
		})
	})
}

// take notes what an inquiry came to.
func (p *proving) take(q *inquiry, aside bool) {
	key := q.tip.Key
	switch {
	case q.culprit != nil:
		p.Culprits = append(p.Culprits, Suspect{Key: key, Base: q.proof.Main, Run: *q.culprit})
	case q.red == record.Passed:
		p.Vacuous = append(p.Vacuous, key)
	case q.stuck != nil:
		p.Undecided = append(p.Undecided, Undecided{Key: key, Run: *q.stuck})
	default:
		p.wanted, p.urgent = append(p.wanted, q.wanted...), p.urgent || aside && len(q.wanted) > 0
		shown := Shown{Proof: record.Proof{Old: q.old, Red: q.red}, OldRun: q.proof.OldRun}
		if q.proof.Doubts != nil {
			shown.Removed = q.proof.Doubts.LostCount
		}
		p.shown[key] = shown
		return
	}
	p.Rebuild = true
}

// close uses up the runs behind each verdict, so that a new READY for the same sha is tested afresh.
func (s *State) close(decision Decision) {
	for _, culprit := range decision.Culprits {
		s.History = s.History.Observe(0, 1)
		s.closeProof(culprit.Key)
	}
	for _, key := range decision.Vacuous {
		s.closeProof(key)
	}
	for _, undecided := range decision.Undecided {
		s.Drop(func(run Run) bool { return run.Tree == undecided.Run.Tree && run.Result == Inconclusive })
	}
}

func (s *State) closeProof(key string) {
	proof := s.proof(key)
	s.Drop(func(run Run) bool {
		return run.Tree != proof.Base && (run.Tree == proof.Own || run.Tree == proof.Old || run.Tree == proof.Red)
	})
	s.dropProof(key)
}

// mask shows the planner no green prefix that may not land. One whose proofs are outstanding looks
// as if it still ran, and one that loses tests as if it had failed.
func (p proving) mask(rules Rules, trials []queue.Trial) (awaited int) {
	for k, trial := range trials {
		switch {
		case p.lossy[k]:
			trials[k] = queue.Trial{Failures: rules.Retries + 1}
		case trial.Green && k >= p.blocked:
			trials[k] = queue.Trial{Running: true}
			awaited++
		}
	}
	return awaited
}

// trusted is the tips whose green runs can be an alibi: bent tests pass wherever they run.
func (p proving) trusted(tips []Tip) []Tip {
	for k := range p.blocked {
		if p.lossy[k] {
			return tips[:k]
		}
	}
	return tips[:p.blocked]
}

// landing is what the proofs of the first so many merges showed, by key.
func (s *State) landing(p proving, tips []Tip, count int, run Run) map[string]Shown {
	var landing map[string]Shown
	tests := len(run.Report.With(testreport.Passed))
	for k := 1; k <= count; k++ {
		shown, asked := p.shown[tips[k].Key]
		if !asked {
			continue
		}
		before, _ := s.newest(tips[k-1].Tree)
		after, _ := s.newest(tips[k].Tree)
		shown.Tests = tests
		if before.Report != nil && after.Report != nil {
			existed := func(test testreport.Test) bool { return test.Status != testreport.Missing }
			shown.Added = len(slices.DeleteFunc(testreport.Gained(before.Report, after.Report), existed))
		}
		if landing == nil {
			landing = map[string]Shown{}
		}
		landing[tips[k].Key] = shown
	}
	return landing
}
