package sim

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"landbot/internal/queue"
)

// maxRunsPerEpic is far above what any plan needs; it catches a planner that goes in circles.
const maxRunsPerEpic = 1000

// World is the setting in which the real planner plays.
type World struct {
	Seed           uint64
	Slots, Retries int
	MainBroken     bool    // until an epic that Fixes lands; the planner is never told
	Overhead       float64 // added to each run: building, pushing, noticing the result
	Jitter         float64 // each run takes up to this much longer
	Flakes         float64 // the chance that a good tree fails, at most Retries times
	Outages        float64 // the chance that a run gives no verdict
}

// tree is main with some merges on top, and the truth about it.
type tree struct {
	parent *tree
	epic   Epic
	next   map[int]*tree // the trees one merge further, by epic
	bad    bool
	broken bool // as main was at the start
	hangs  bool
	trial  queue.Trial
}

func (t *tree) merge(id int, epic Epic) *tree {
	if t.next[id] == nil {
		merged := &tree{parent: t, epic: epic, next: map[int]*tree{},
			bad: t.bad || epic.Bad, broken: t.broken && !epic.Fixes, hangs: t.hangs || epic.Hangs}
		for under := t; epic.Clash != 0 && under != nil; under = under.parent {
			merged.bad = merged.bad || under.epic.Clash == epic.Clash
		}
		t.next[id] = merged
	}
	return t.next[id]
}

func (t *tree) good() bool { return !t.bad && !t.broken && !t.hangs }

type run struct {
	tree *tree
	ends float64
}

// lander carries out plans as the real one does, and checks each against the truth.
type lander struct {
	*stage
	World
	random  *rand.Rand
	main    *tree
	runs    []run
	history queue.History
}

// Play runs the real planner until nothing more happens. It fails on a plan that lands a tree that
// is not good, blames a merge that is not at fault, or misuses the slots.
func (w World) Play(epics []Epic) (Result, error) {
	l := lander{stage: newStage(epics), World: w, random: rand.New(rand.NewPCG(w.Seed, 1)),
		main: &tree{next: map[int]*tree{}, broken: w.MainBroken}}
	for l.advance(l.nextEnd()) {
		l.finishRuns()
		for again := true; again; {
			var err error
			if again, err = l.pass(); err != nil {
				return l.result, fmt.Errorf("at %.2f: %w", l.now, err)
			}
		}
	}
	return l.result, nil
}

func (l *lander) nextEnd() float64 {
	next := never
	for _, r := range l.runs {
		next = min(next, r.ends)
	}
	return next
}

func (l *lander) finishRuns() {
	for _, r := range l.runs {
		switch trial := &r.tree.trial; {
		case r.ends > l.now:
		case r.tree.hangs || l.random.Float64() < l.Outages:
			trial.Inconclusive++
		case !r.tree.good() || trial.Failures < l.Retries && l.random.Float64() < l.Flakes:
			trial.Failures++
		default:
			trial.Green = true
		}
	}
	l.dropRuns(func(r run) bool { return r.ends <= l.now })
}

func (l *lander) dropRuns(drop func(run) bool) {
	l.runs = slices.DeleteFunc(l.runs, func(r run) bool {
		r.tree.trial.Running = !drop(r)
		return !r.tree.trial.Running
	})
}

// pass asks for one plan and carries it out. It reports whether the chain changed.
func (l *lander) pass() (bool, error) {
	trees := []*tree{l.main}
	snapshot := queue.Snapshot{Main: l.main.trial, Slots: l.Slots, Retries: l.Retries, History: l.history}
	for k, epic := range l.waiting[:min(len(l.waiting), queue.Window(l.Slots))] {
		trees = append(trees, trees[k].merge(epic, l.epics[epic]))
		snapshot.Chain = append(snapshot.Chain, trees[k+1].trial)
	}
	l.dropRuns(func(r run) bool { return !slices.Contains(trees, r.tree) })

	switch plan := queue.Next(snapshot); {
	case plan.MainRed && l.main.good():
		return false, errors.New("a good main was called red")
	case plan.Land > 0:
		l.main = trees[plan.Land]
		if !l.main.good() || !l.main.trial.Green {
			return false, errors.New("main moved to a tree that was not green")
		}
		for range plan.Land {
			l.remove(1, Landed)
		}
		l.history = l.history.Observe(plan.Land, 0)
	case plan.Culprit > 0:
		if !trees[plan.Culprit-1].good() || !trees[plan.Culprit].bad {
			return false, fmt.Errorf("epic %d was returned, and is innocent", l.waiting[plan.Culprit-1])
		}
		l.remove(plan.Culprit, Returned)
		l.history = l.history.Observe(0, 1)
	case plan.Stuck > 0:
		l.remove(plan.Stuck, SetAside)
	default:
		return false, l.stopAndStart(plan, trees)
	}
	return true, nil
}

func (l *lander) remove(position int, fate Fate) {
	l.end(l.waiting[position-1], fate)
	l.waiting = slices.Delete(l.waiting, position-1, position)
}

func (l *lander) stopAndStart(plan queue.Plan, trees []*tree) error {
	for _, k := range plan.Stop {
		if !trees[k].trial.Running || trees[k].good() {
			return fmt.Errorf("prefix %d was stopped, and is good or not running", k)
		}
		l.dropRuns(func(r run) bool { return r.tree == trees[k] })
	}
	for _, k := range plan.Start {
		if trees[k].trial.Running {
			return fmt.Errorf("prefix %d was started twice", k)
		}
		trees[k].trial.Running = true
		l.runs = append(l.runs, run{trees[k], l.now + 1 + l.Overhead + l.Jitter*l.random.Float64()})
		l.result.Runs++
	}
	if len(l.runs) > l.Slots {
		return fmt.Errorf("%d runs in %d slots", len(l.runs), l.Slots)
	}
	if l.result.Runs > maxRunsPerEpic*len(l.epics) {
		return errors.New("the runs never end")
	}
	return nil
}
