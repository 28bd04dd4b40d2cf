package gate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"landbot/internal/config"
	"landbot/internal/git"
)

// newRebuilds runs the regenerate commands on the tree of each run that is Rebuilding. They get
// the whole tree, since what they write lands.
func newRebuilds(steps []config.Regenerate, parts Parts) *local {
	work := func(ctx context.Context, repo *git.Repo, run Run) (made product, err error) {
		generator := Generator{Shell: parts.Shell, Steps: steps, Archive: parts.Archive, Main: run.Main}
		made.tree, made.Outcome, err = generator.Rebuild(ctx, repo, cmp.Or(run.Whole, run.Tree))
		return made, err
	}
	return &local{mirror: parts.Mirror, name: regenerateCommand, work: work, finished: parts.Finished}
}

// followRebuild says how a run that is Rebuilding stands. Once its files are rebuilt, the run gets
// the candidate that is to be tested, in the state too.
func (g *Gate) followRebuild(ctx context.Context, state *State, run Run, tips []Tip, now time.Time) (Run, Outcome, error) {
	made := g.rebuilds.read(run)
	run.Rebuilding = made.Result == Running
	if made.Result != Green {
		return run, made.Outcome, nil
	}
	first, err := g.Mirror.Git().ReadCommit(ctx, run.Candidate)
	if err != nil {
		return Run{}, Outcome{}, err
	}
	tested := made.tree
	if run.Whole != "" {
		if tested, err = g.sift(ctx, made.tree); err != nil {
			return Run{}, Outcome{}, err
		}
	}
	if !g.pushes() {
		made.tree = tested
	}
	candidate, err := g.writeCandidate(ctx, made.tree, first.Parents, now)
	if err != nil {
		return Run{}, Outcome{}, err
	}
	state.Drop(func(old Run) bool { return old.Candidate == run.Candidate })
	run.Tested, run.Candidate = tested, candidate
	// A waiver holds for one place in the chain, which the tree may have lost meanwhile.
	stillWaived := slices.ContainsFunc(tips, func(tip Tip) bool { return tip.Tree == run.Tree && tip.Waived })
	run.Waived = g.Runner == nil || run.Waived && stillWaived
	if run.Waived {
		return run, Outcome{Result: Green}, nil
	}
	return run, Outcome{Result: Running}, nil
}
