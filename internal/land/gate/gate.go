// Package gate tests the trees that a branch may move to: by CI on pushed candidates, or by a
// sandboxed command. Package gatestate decides; this one does the git, the runs and the storing.
// No step waits for a run.
package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land/gate/gatestate"
	"landbot/internal/life"
	"landbot/internal/queue"
)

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
	Mirror *mirror.Mirror
	Runner Runner // nil when every tip is waived
	Memory Memory
	Rules  gatestate.Rules
	Now    func() time.Time

	rebuilds *local // nil without regenerate
	reports  heldReports
	sieve    git.Sieve
	siftedIn int           // the generation of the mirror that holds the sieve's trees
	patience time.Duration // with one run
}

// Progress is what one step decided, and how the runs stand after it.
type Progress struct {
	gatestate.Decision
	Again    bool // another step at once would get further
	Busy     bool // runs are under way
	Ignoring bool // a merge that changes only ignored files may land untested
	Trials   []queue.Trial
	Underway []life.Run
	Suspects []life.Suspect
	Finished []Run
	Flakes   []Flake // that those runs showed
	Stalled  *Run    // never began, and no run has given a verdict since
}

// Window is how many merges a chain need hold.
func (g *Gate) Window() int { return queue.Window(g.Rules.Slots) }

// Standings says, by key, which requests are to stay out of the chain on this main.
func (g *Gate) Standings(ctx context.Context, main Tip) (map[string]Standing, error) {
	state, err := g.Memory.Load(ctx)
	if err == nil {
		main.Tree, err = g.sift(ctx, main.Tree)
	}
	return state.Standings(g.Rules, main), err
}

// Step collects finished runs, decides, and starts and stops runs. The progress holds also when
// there is an error, such as a run that could not be read or a candidate that could not be pushed.
func (g *Gate) Step(ctx context.Context, chain Chain) (Progress, error) {
	return g.step(ctx, g.Rules, chain)
}

// Search is Step for commits that are on the branch already, and so cannot leave the chain. It
// ignores nothing: the culprit may be a landing that was wrongly taken to need no test.
func (g *Gate) Search(ctx context.Context, tips []Tip) (Progress, error) {
	rules := g.Rules
	rules.Fixed, rules.Ignores = true, false
	return g.step(ctx, rules, Chain{Tips: tips})
}

func (g *Gate) step(ctx context.Context, rules gatestate.Rules, whole Chain) (Progress, error) {
	state, err := g.Memory.Load(ctx)
	if err != nil {
		return Progress{}, err
	}
	sifting, ignored, err := g.sifting(ctx, rules, &state, whole)
	if err != nil {
		return Progress{}, err
	}
	chain, now := sifting.Apply(whole), g.Now()
	state.Forget(rules, chain, now)
	state.NoteWholes(whole, sifting)
	if err := g.dropLost(ctx, &state); err != nil {
		return Progress{}, err
	}
	if err := g.reports.restore(ctx, &state); err != nil {
		return Progress{}, err
	}
	finished, unread := g.collect(ctx, &state, chain.Tips, now)
	finished = append(finished, g.lookFurther(ctx, &state, chain.Tips, finished, now)...)
	progress := Progress{Finished: finished}
	for _, run := range finished {
		progress.Flakes = append(progress.Flakes, state.Flakes(run)...)
	}
	progress.Decision = state.Decide(rules, chain, now)
	progress.Ignoring = rules.Ignores && !state.TestsWhole(rules, chain.Tips[0].Tree)
	if progress.Ignoring != ignored {
		progress.Start, progress.Rebuild = nil, true // main turned red or recovered, so other trees are to be tested
	}
	for i, culprit := range progress.Culprits {
		progress.Culprits[i].Base = state.Whole(culprit.Base)
	}
	progress.Again = progress.Rebuild || len(progress.Culprits) > 0
	for _, tip := range progress.Start {
		run, err := g.prepare(ctx, &state, chain, tip, now)
		if err != nil {
			return Progress{}, err
		}
		state.Add(run)
		progress.Again = progress.Again || run.Result != Running
	}
	running := state.Running()
	progress.Trials, progress.Stalled, progress.Busy = state.Trials(chain.Tips), state.Stalled, progress.Delayed || len(running) > 0
	progress.Underway, progress.Suspects = g.describe(&state, chain)
	// Saved first: a run that is remembered and not started is started by the next Sync.
	if err := g.Memory.Save(ctx, state); err != nil {
		return Progress{}, err
	}
	if chain.Partial || progress.Land > 0 || progress.Rebuild {
		return progress, unread
	}
	return progress, cmp.Or(g.sync(ctx, running), unread)
}

// sync makes these runs, and no others, be under way, each in the stage that it has reached.
func (g *Gate) sync(ctx context.Context, running []Run) error {
	stage := func(rebuilding bool) []Run {
		return slices.DeleteFunc(slices.Clone(running), func(run Run) bool { return run.Rebuilding != rebuilding })
	}
	if g.rebuilds != nil {
		g.rebuilds.sync(ctx, stage(true))
	}
	if g.Runner == nil {
		return nil
	}
	return g.Runner.Sync(ctx, stage(false))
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

// Landed notes that main moved to the tree of a green run, by the merges with these keys.
func (g *Gate) Landed(ctx context.Context, run Run, keys []string) (err error) {
	// CI is always given whole trees, so its pass holds for the sifted one too. A command's does not.
	if g.pushes() && run.Whole == "" {
		if run.Tested, err = g.sift(ctx, run.Tested); err != nil {
			return err
		}
	}
	return g.edit(ctx, func(state *State) { state.Landed(run, keys) })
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
	return g.sync(ctx, nil)
}

func (g *Gate) edit(ctx context.Context, change func(*State)) error {
	state, err := g.Memory.Load(ctx)
	if err != nil {
		return err
	}
	change(&state)
	return g.Memory.Save(ctx, state)
}

// dropLost forgets the runs and the proofs' trees whose objects are gone: a mirror that was cloned
// anew, or another replica's, lacks what was never pushed.
func (g *Gate) dropLost(ctx context.Context, state *State) error {
	needsObjects := func(run Run) bool { return run.Result == Running || run.Tested != run.Tree }
	needed := slices.AppendSeq(state.ProofTrees(), maps.Values(state.Wholes))
	for _, run := range state.Runs {
		if needsObjects(run) {
			needed = append(needed, run.Candidate)
		}
	}
	present, err := g.Mirror.Git().Headers(ctx, needed...)
	if err == nil {
		state.Drop(func(run Run) bool { return needsObjects(run) && present[run.Candidate].Type == "" })
		state.LoseTrees(func(tree object.ID) bool { return present[tree].Type == "" || present[state.Whole(tree)].Type == "" })
	}
	return err
}
