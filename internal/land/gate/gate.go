// Package gate tests the trees that a branch may move to, as the planner directs: by CI on
// pushed candidates, or by a sandboxed command. No step waits for a run.
package gate

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/queue"
)

const (
	// retestRedMain is how long a red main is believed. After that it may have been an outage.
	retestRedMain = 2 * time.Minute
	// retrySpacing keeps a short outage from using up all the tries of a tree.
	retrySpacing = 5 * time.Second
)

// Tip is the end of a prefix of the chain.
type Tip struct {
	Commit object.ID
	Tree   object.ID
	Waived bool // the prefix may land untested
}

// Runner carries out runs.
type Runner interface {
	// Sync makes these runs, and no others, be under way.
	Sync(ctx context.Context, running []Run) error
	// Outcome says how a run stands, without waiting.
	Outcome(ctx context.Context, run Run) (Outcome, error)
}

// Memory keeps a gate's state.
type Memory interface {
	Load(ctx context.Context) (State, error)
	Save(ctx context.Context, state State) error
}

// Gate guards one branch.
type Gate struct {
	Mirror    *mirror.Mirror
	Runner    Runner     // nil when every tip is waived
	Generator *Generator // may be nil
	Memory    Memory
	Policy    string
	Slots     int
	Retries   int
	Now       func() time.Time
}

// Decision is what one step found. Land, Culprit and Stuck count merges from 1.
type Decision struct {
	Land, Culprit, Stuck int
	Run                  Run  // the one behind Land, Culprit, Stuck or MainRed
	MainRed              bool // main fails by itself
	Again                bool // another step at once would get further
	Busy                 bool // runs are under way
	Trials               []queue.Trial
	Finished             []Run
}

// Window is how many merges a chain need hold.
func (g *Gate) Window() int { return queue.Window(g.Slots) }

// Step collects finished runs, asks the planner, and starts and stops runs. tips[0] is main and
// tips[k] the chain after k merges.
func (g *Gate) Step(ctx context.Context, tips []Tip) (Decision, error) {
	state, err := g.recall(ctx, tips)
	if err != nil {
		return Decision{}, err
	}
	finished, err := g.collect(ctx, &state)
	if err != nil {
		return Decision{}, err
	}
	plan := g.plan(&state, tips)
	decision := conclude(&state, tips, plan)
	decision.Finished = finished
	for _, k := range plan.Stop {
		state.forget(func(run Run) bool { return run.Tree == tips[k].Tree && run.Result == Running })
	}
	for _, k := range plan.Start {
		if state.trial(tips[k].Tree).Running {
			continue // two prefixes can end in the same tree
		}
		if last, found := state.last(tips[k].Tree, Inconclusive); found && g.Now().Sub(last.Started) < retrySpacing {
			decision.Busy = true
			continue
		}
		tip := tips[k]
		if g.Runner != nil && state.trial(tip.Tree).Failures > 0 {
			tip.Waived = false // a tree that was seen to fail must be seen to pass
		}
		run, err := g.start(ctx, tips[0], tip)
		if err != nil {
			return Decision{}, err
		}
		state.Runs = append(state.Runs, run)
		decision.Again = decision.Again || run.Result != Running
	}
	decision.Trials, decision.Busy = trials(&state, tips), decision.Busy || len(state.running()) > 0
	// Saved first: a run that is remembered and not started is started by the next Sync.
	if err := g.Memory.Save(ctx, state); err != nil {
		return Decision{}, err
	}
	if g.Runner == nil || plan.Land+plan.Culprit+plan.Stuck > 0 {
		return decision, nil
	}
	return decision, g.Runner.Sync(ctx, state.running())
}

// Landed notes that main moved to the tree of a green run, by so many merges.
func (g *Gate) Landed(ctx context.Context, run Run, merges int) error {
	state, err := g.Memory.Load(ctx)
	if err != nil || run.Waived {
		return err
	}
	run.Tree = run.Tested
	state.Runs, state.History = append(state.Runs, run), state.History.Observe(merges, 0)
	return g.Memory.Save(ctx, state)
}

// Reset ends every run and forgets every result.
func (g *Gate) Reset(ctx context.Context) error {
	state, err := g.Memory.Load(ctx)
	if err == nil && len(state.Runs) > 0 {
		err = g.Memory.Save(ctx, State{})
	}
	if err != nil {
		return err
	}
	return g.Runner.Sync(ctx, nil)
}

// recall loads the runs that still mean something.
func (g *Gate) recall(ctx context.Context, tips []Tip) (State, error) {
	state, err := g.Memory.Load(ctx)
	if err != nil {
		return State{}, err
	}
	if state.Policy != g.Policy {
		state = State{Policy: g.Policy, History: state.History}
	}
	state.prune(tips)
	if red := state.RedMain; red != nil && (red.Tree != tips[0].Tree || state.trial(red.Tree).Green) {
		state.RedMain = nil
	}
	if red := state.RedMain; red != nil && g.Now().Sub(red.Ended) > retestRedMain && len(state.running()) == 0 && state.trial(red.Tree).Failures > g.Retries {
		state.forget(func(run Run) bool { return run.Result == Red })
	}
	// A mirror that was cloned anew lacks the candidates that were never pushed.
	needsObjects := func(run Run) bool { return run.Result == Running || run.Tested != run.Tree }
	var candidates []object.ID
	for _, run := range state.Runs {
		if needsObjects(run) {
			candidates = append(candidates, run.Candidate)
		}
	}
	present, err := g.Mirror.Git().Headers(ctx, candidates...)
	state.forget(func(run Run) bool { return needsObjects(run) && present[run.Candidate].Type == "" })
	return state, err
}

func (g *Gate) collect(ctx context.Context, state *State) ([]Run, error) {
	var finished []Run
	for i := range state.Runs {
		run := &state.Runs[i]
		if run.Result != Running {
			continue
		}
		outcome, err := g.Runner.Outcome(ctx, *run)
		if err != nil {
			return nil, err
		}
		run.Outcome = outcome
		if outcome.Result != Running {
			run.Ended = g.Now()
			finished = append(finished, *run)
		}
	}
	return finished, nil
}

func (g *Gate) plan(state *State, tips []Tip) queue.Plan {
	all := trials(state, tips)
	waived := 0
	for waived+1 < len(tips) && tips[waived+1].Waived {
		waived++
	}
	if waived > 0 && all[waived] == (queue.Trial{}) {
		return queue.Plan{Start: []int{waived}}
	}
	return queue.Next(queue.Snapshot{Main: all[0], Chain: all[1:], Slots: g.Slots, Retries: g.Retries, History: state.History})
}

// conclude finds the run behind a plan's verdict. A verdict against a tree is used once, so that
// a new READY for the same sha is tested afresh.
func conclude(state *State, tips []Tip, plan queue.Plan) Decision {
	decision := Decision{Land: plan.Land, Culprit: plan.Culprit, Stuck: plan.Stuck, MainRed: plan.MainRed}
	main := tips[0].Tree
	switch {
	case plan.Land > 0:
		decision.Run, _ = state.last(tips[plan.Land].Tree, Green)
	case plan.Culprit > 0:
		tree := tips[plan.Culprit].Tree
		decision.Run, _ = state.last(tree, Red)
		state.History = state.History.Observe(0, 1)
		state.forget(func(run Run) bool { return run.Tree == tree })
	case plan.Stuck > 0:
		trees := []object.ID{main, tips[plan.Stuck].Tree}
		for _, tree := range trees {
			if run, found := state.last(tree, Inconclusive); found {
				decision.Run = run
			}
		}
		state.forget(func(run Run) bool { return run.Result == Inconclusive && slices.Contains(trees, run.Tree) })
	case plan.MainRed:
		red, _ := state.last(main, Red)
		state.RedMain = &red
		fallthrough
	case state.RedMain != nil && !state.trial(main).Green: // it counts as red while it is tested again
		decision.Run, decision.MainRed = *state.RedMain, true
	}
	return decision
}

// start makes a fresh, unsigned commit for a tip, so that a retry never meets an old status. Its
// first parent is main, so that a CI which tests only what changed sees all that would land.
func (g *Gate) start(ctx context.Context, main, tip Tip) (Run, error) {
	run := Run{Tree: tip.Tree, Tested: tip.Tree, Waived: tip.Waived, Started: g.Now(), Outcome: Outcome{Result: Green}}
	if g.Generator != nil {
		tree, outcome, err := g.Generator.Rebuild(ctx, g.Mirror.Git(), tip)
		if err != nil {
			return Run{}, err
		}
		run.Tested, run.Outcome, run.Ended = tree, outcome, g.Now()
	}
	if run.Result == Green && !tip.Waived {
		run.Result = Running
	}
	message := fmt.Sprintf("landbot candidate: not a landing\n\nRun %s.\n", rand.Text())
	candidate := object.Commit{Tree: run.Tested, Parents: slices.Compact([]object.ID{main.Commit, tip.Commit}), Time: run.Started, Message: message}
	var err error
	run.Candidate, err = g.Mirror.Git().WriteCommit(ctx, candidate.Encode())
	return run, err
}

func trials(state *State, tips []Tip) []queue.Trial {
	all := make([]queue.Trial, len(tips))
	for k, tip := range tips {
		all[k] = state.trial(tip.Tree)
	}
	return all
}
