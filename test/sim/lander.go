package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/land/gate/gatestate"
	"landbot/internal/queue"
)

const (
	// maxRunsPerEpic is far above what any plan needs; it catches a gate that goes in circles.
	maxRunsPerEpic = 1000
	// length is one CI length on the gate's clock.
	length = 10 * time.Minute
	// poll is the time until the next pass, when epics wait and nothing runs.
	poll = 0.25
)

type run struct {
	tree         *tree
	begins, ends float64
	hangs        bool
}

// lander carries out decisions as the real one does, and checks each against the truth.
type lander struct {
	*stage
	World
	random  *rand.Rand
	trees   forest
	main    *tree
	state   gatestate.State
	runs    map[object.ID]run // by candidate
	left    map[int]float64   // when each epic last left the chain
	redSeen float64           // when main was last called red
	over    bool              // main is red, and nothing will mend it
}

// Play runs the real gate until nothing more happens. It fails on a decision that lands a tree that
// is not good, blames a merge without a fresh alibi, or misuses the slots.
func (w World) Play(epics []Epic) (Result, error) {
	l := lander{
		stage: newStage(epics), World: w, random: rand.New(rand.NewPCG(w.Seed, 1)),
		trees: forest{}, runs: map[object.ID]run{}, left: map[int]float64{}, redSeen: -never,
	}
	l.main = l.trees.plant(tree{})
	for !l.over && l.advance(l.nextEvent()) {
		for again := true; again; {
			var err error
			if again, err = l.pass(); err != nil {
				return l.result, fmt.Errorf("at %.2f: %w", l.now, err)
			}
		}
	}
	return l.result, nil
}

func (l *lander) nextEvent() float64 {
	next := never
	for _, r := range l.runs {
		next = min(next, r.ends)
	}
	if next == never && len(l.waiting) > 0 {
		return l.now + poll
	}
	return next
}

func (l *lander) clock() time.Time {
	return time.Unix(0, 0).Add(time.Duration(l.now * float64(length)))
}

// pass is one step of the gate. It reports whether the chain changed.
func (l *lander) pass() (bool, error) {
	rules := gatestate.Rules{Slots: l.Slots, Retries: l.Retries}
	chain := l.chain(rules)
	l.state.Forget(rules, chain, l.clock())
	for _, running := range l.state.Running() {
		if r := l.runs[running.Candidate]; r.ends <= l.now {
			l.state.Take(running, l.finish(r), l.clock())
			delete(l.runs, running.Candidate)
		}
	}
	decision := l.state.Decide(rules, chain, l.clock())
	if decision.Rebuild && len(chain.Tips) > 1 {
		l.left[l.trees[chain.Tips[1].Tree].merged] = l.now
	}
	if err := l.conclude(decision, chain); err != nil {
		return false, err
	}
	return decision.Land > 0 || decision.Rebuild, l.stopAndStart(decision, chain)
}

func (l *lander) chain(rules gatestate.Rules) gatestate.Chain {
	chain, end := gatestate.Chain{Tips: []gatestate.Tip{{Tree: l.main.id}}}, l.main
	suspects := l.state.Suspected(rules, chain.Tips[0])
	for _, epic := range l.waiting {
		key := strconv.Itoa(epic)
		switch {
		case slices.Contains(suspects, key):
			chain.Suspects = append(chain.Suspects, gatestate.Tip{Key: key, Tree: l.trees.merge(l.main, epic, l.epics[epic]).id})
		case len(chain.Tips) > queue.Window(l.Slots):
			return chain // the suspects stood at the front
		default:
			end = l.trees.merge(end, epic, l.epics[epic])
			chain.Tips = append(chain.Tips, gatestate.Tip{Key: key, Tree: end.id})
		}
	}
	return chain
}

func (l *lander) finish(r run) gatestate.Outcome {
	t := r.tree
	switch {
	case l.random.Float64() < l.Outages:
		return gatestate.Outcome{Result: gatestate.Inconclusive}
	case !t.good() || l.Break.spoils(t, r.begins):
	case t.flakes < l.Retries && l.random.Float64() < l.Flakes:
		t.flakes++
	default:
		t.passed, t.flakes = r.begins, 0
		return gatestate.Outcome{Result: gatestate.Green}
	}
	t.failed = r.begins
	return gatestate.Outcome{Result: gatestate.Red, TimedOut: r.hangs}
}

func (l *lander) conclude(decision gatestate.Decision, chain gatestate.Chain) error {
	for _, culprit := range decision.Culprits {
		if err := l.blame(l.trees[culprit.Run.Tree]); err != nil {
			return err
		}
	}
	switch {
	case decision.Land > 0:
		l.main = l.trees[chain.Tips[decision.Land].Tree]
		if !l.main.good() || l.main.passed <= l.main.failed {
			return errors.New("main moved to a tree that was not green")
		}
		for _, tip := range chain.Tips[1 : decision.Land+1] {
			l.remove(l.trees[tip.Tree].merged, Landed)
		}
		l.state.Landed(decision.Run, make([]string, decision.Land))
	case decision.Stuck > 0:
		l.remove(l.trees[chain.Tips[decision.Stuck].Tree].merged, SetAside)
	case decision.MainRed && !l.Break.spoils(l.main, l.main.failed):
		return errors.New("a good main was called red")
	case decision.MainRed:
		l.result.MainRed, l.redSeen = true, l.now
		fixes := slices.ContainsFunc(l.epics, func(epic Epic) bool { return epic.Fixes })
		l.over = !l.Break.Passing() && !fixes && l.arrived == len(l.epics)
	}
	return nil
}

// blame returns the epic that a tree merged last, if the truth bears that out.
func (l *lander) blame(failed *tree) error {
	epic := failed.merged
	switch {
	case failed.failed == -never || !failed.parent.passedWithout(epic, failed.failed):
		return fmt.Errorf("epic %d was returned without a fresh alibi", epic)
	case failed.good() && !l.Break.spoils(failed, failed.failed):
		return fmt.Errorf("epic %d was returned, and is innocent", epic)
	case failed.good() && l.redSeen > failed.failed:
		return fmt.Errorf("epic %d was returned for a failure that main was seen to share", epic)
	}
	l.remove(epic, Returned)
	l.result.Outcomes[epic].Alibi, l.result.Outcomes[epic].Wronged = l.now-l.left[epic], failed.good()
	return nil
}

func (l *lander) remove(epic int, fate Fate) {
	l.end(epic, fate)
	at := slices.Index(l.waiting, epic)
	l.waiting = slices.Delete(l.waiting, at, at+1)
}

func (l *lander) stopAndStart(decision gatestate.Decision, chain gatestate.Chain) error {
	running := l.state.Running()
	for candidate, r := range l.runs {
		if slices.ContainsFunc(running, func(run gatestate.Run) bool { return run.Candidate == candidate }) {
			continue
		}
		inChain := slices.ContainsFunc(chain.Tips[1:], func(tip gatestate.Tip) bool { return tip.Tree == r.tree.id })
		if inChain && r.tree.good() && l.Break == (Break{}) {
			return errors.New("the run of a good prefix was stopped")
		}
		delete(l.runs, candidate)
	}
	for _, tip := range decision.Start {
		t := l.trees[tip.Tree]
		r := run{tree: t, begins: l.now, ends: l.now + 1 + l.Overhead + l.Jitter*l.random.Float64()}
		if t.hangs || l.Break.Hangs && l.Break.spoils(t, l.now) {
			r.hangs, r.ends = true, l.now+cmp.Or(l.Timeout, 6)
		}
		l.result.Runs++
		candidate := object.ID(strconv.Itoa(l.result.Runs))
		l.runs[candidate] = r
		l.state.Add(gatestate.Run{Tree: t.id, Tested: t.id, Candidate: candidate, Started: l.clock(), Outcome: gatestate.Outcome{Result: gatestate.Running}})
	}
	if len(l.runs) > l.Slots {
		return fmt.Errorf("%d runs in %d slots", len(l.runs), l.Slots)
	}
	if l.result.Runs > maxRunsPerEpic*len(l.epics) {
		return errors.New("the runs never end")
	}
	return nil
}
