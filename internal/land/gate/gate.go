// Package gate tests the trees that a branch may move to: by CI on pushed candidates, or by a
// sandboxed command. Package gatestate decides; this one does the git, the runs and the storing.
// No step waits for a run.
package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land/gate/gatestate"
	"landbot/internal/queue"
)

// candidateSubject begins the message of every candidate, and of no other commit of landbot's.
const candidateSubject = "landbot candidate: not a landing\n"

// Runner carries out runs.
type Runner interface {
	// Sync makes these runs, and no others, be under way.
	Sync(ctx context.Context, running []Run) error
	// Outcome says how a run stands, without waiting.
	Outcome(ctx context.Context, run Run) (Outcome, error)
	// Confirm says how a green run stands at this moment.
	Confirm(ctx context.Context, run Run) (Outcome, error)
}

// Gate guards one branch.
type Gate struct {
	Mirror    *mirror.Mirror
	Runner    Runner     // nil when every tip is waived
	Generator *Generator // may be nil
	Memory    Memory
	Rules     gatestate.Rules
	Now       func() time.Time
}

// Progress is what one step decided, and how the runs stand after it.
type Progress struct {
	gatestate.Decision
	Again    bool // another step at once would get further
	Busy     bool // runs are under way
	Trials   []queue.Trial
	Finished []Run
	Stalled  *Run // never began, and no run has given a verdict since
}

// Window is how many merges a chain need hold.
func (g *Gate) Window() int { return queue.Window(g.Rules.Slots) }

// Suspects lists the keys of the requests that are to stay out of the chain on this main.
func (g *Gate) Suspects(ctx context.Context, main Tip) ([]string, error) {
	state, err := g.Memory.Load(ctx)
	return state.Suspected(g.Rules, main), err
}

// Step collects finished runs, decides, and starts and stops runs. The progress holds also when
// there is an error, such as a run that could not be read or a candidate that could not be pushed.
func (g *Gate) Step(ctx context.Context, chain Chain) (Progress, error) {
	return g.step(ctx, g.Rules, chain)
}

// Search is Step for commits that are on the branch already, and so cannot leave the chain.
func (g *Gate) Search(ctx context.Context, tips []Tip) (Progress, error) {
	rules := g.Rules
	rules.Fixed = true
	return g.step(ctx, rules, Chain{Tips: tips})
}

func (g *Gate) step(ctx context.Context, rules gatestate.Rules, chain Chain) (Progress, error) {
	state, err := g.Memory.Load(ctx)
	if err != nil {
		return Progress{}, err
	}
	now := g.Now()
	state.Forget(rules, chain, now)
	if err := g.dropLost(ctx, &state); err != nil {
		return Progress{}, err
	}
	finished, unread := g.collect(ctx, &state, now)
	progress := Progress{Decision: state.Decide(rules, chain, now), Finished: finished}
	progress.Again = progress.Rebuild || len(progress.Culprits) > 0
	for _, tip := range progress.Start {
		run, err := g.prepare(ctx, chain.Tips[0], tip, now)
		if err != nil {
			return Progress{}, err
		}
		state.Add(run)
		progress.Again = progress.Again || run.Result != Running
	}
	running := state.Running()
	progress.Trials, progress.Stalled, progress.Busy = state.Trials(chain.Tips), state.Stalled, progress.Delayed || len(running) > 0
	// Saved first: a run that is remembered and not started is started by the next Sync.
	if err := g.Memory.Save(ctx, state); err != nil {
		return Progress{}, err
	}
	if g.Runner == nil || chain.Partial || progress.Land > 0 || progress.Rebuild {
		return progress, unread
	}
	return progress, cmp.Or(g.Runner.Sync(ctx, running), unread)
}

// Confirm reads a green run again, just before a landing rests on it, and returns it as it now
// stands. If it is no longer green, the gate goes on from its new result.
func (g *Gate) Confirm(ctx context.Context, run Run) (Run, error) {
	if run.Waived {
		return run, nil
	}
	outcome, err := g.Runner.Confirm(ctx, run)
	if err != nil || outcome.Result == Green {
		return run, err
	}
	err = g.edit(ctx, func(state *State) { run = state.Take(run, outcome, g.Now()) })
	return run, err
}

// Landed notes that main moved to the tree of a green run, by so many merges.
func (g *Gate) Landed(ctx context.Context, run Run, merges int) error {
	return g.edit(ctx, func(state *State) { state.Landed(run, merges) })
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

func (g *Gate) edit(ctx context.Context, change func(*State)) error {
	state, err := g.Memory.Load(ctx)
	if err != nil {
		return err
	}
	change(&state)
	return g.Memory.Save(ctx, state)
}

// dropLost forgets the runs whose objects are gone: a mirror that was cloned anew lacks the
// candidates that were never pushed.
func (g *Gate) dropLost(ctx context.Context, state *State) error {
	needsObjects := func(run Run) bool { return run.Result == Running || run.Tested != run.Tree }
	var candidates []object.ID
	for _, run := range state.Runs {
		if needsObjects(run) {
			candidates = append(candidates, run.Candidate)
		}
	}
	present, err := g.Mirror.Git().Headers(ctx, candidates...)
	if err == nil {
		state.Drop(func(run Run) bool { return needsObjects(run) && present[run.Candidate].Type == "" })
	}
	return err
}

// collect reads the runs under way. One that cannot be read has no news, and keeps no other waiting.
func (g *Gate) collect(ctx context.Context, state *State, now time.Time) (finished []Run, unread error) {
	for _, run := range state.Running() {
		outcome, err := g.Runner.Outcome(ctx, run)
		if err != nil {
			unread = cmp.Or(unread, err)
			continue
		}
		run = state.Take(run, outcome, now)
		if run.Result != Running {
			finished = append(finished, run)
		}
	}
	return finished, unread
}

// prepare makes a fresh, unsigned commit for a tip, so that a retry never meets an old status. Its
// first parent is main, so that a CI which tests only what changed sees all that would land.
func (g *Gate) prepare(ctx context.Context, main, tip Tip, now time.Time) (run Run, err error) {
	run = Run{Tree: tip.Tree, Tested: tip.Tree, Waived: tip.Waived, Started: now, Outcome: Outcome{Result: Green}}
	if g.Generator != nil {
		run.Tested, run.Outcome, err = g.Generator.Rebuild(ctx, g.Mirror.Git(), tip)
		if err != nil {
			return Run{}, err
		}
	}
	if run.Result == Green && !tip.Waived {
		run.Result = Running
	} else {
		run.Ended = g.Now()
	}
	message := fmt.Sprintf("%s\nRun %s.\n", candidateSubject, rand.Text())
	candidate := object.Commit{Tree: run.Tested, Parents: slices.Compact([]object.ID{main.Commit, tip.Commit}), Time: now, Message: message}
	run.Candidate, err = g.Mirror.Git().WriteCommit(ctx, candidate.Encode())
	return run, err
}
