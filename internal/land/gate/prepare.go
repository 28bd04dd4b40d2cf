package gate

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"landbot/internal/git/object"
)

// candidateSubject begins the message of every candidate, and of no other commit of landbot's.
const candidateSubject = "landbot candidate: not a landing\n"

// prepare makes a run for a tip. Its candidate is no merge: a forge's path filters see no change in
// one, and a worker's "[skip ci]" would be part of the push.
func (g *Gate) prepare(ctx context.Context, state *State, chain Chain, tip Tip, now time.Time) (run Run, err error) {
	run = Run{
		Tree: tip.Tree, Tested: tip.Tree, Whole: state.Wholes[tip.Tree], Main: chain.Tips[0].Commit, Question: tip.Question,
		Waived: tip.Waived, Rebuilding: g.rebuilds != nil, Started: now, Outcome: Outcome{Result: Running},
	}
	if run.Waived && !run.Rebuilding {
		run.Result, run.Ended = Green, now
	}
	parent, err := g.parentFor(ctx, state, chain, run)
	if err != nil {
		return Run{}, err
	}
	tree := run.Tree
	if g.pushes() || run.Rebuilding {
		tree = state.Whole(tree)
	}
	run.Candidate, err = g.writeCandidate(ctx, tree, []object.ID{parent}, now)
	return run, err
}

// pushes reports whether a forge's CI does the testing. That is given whole trees, and a command sifted ones.
func (g *Gate) pushes() bool {
	_, pushes := g.Runner.(*Candidates)
	return pushes
}

// parentFor is main, so that a CI which tests only what changed sees all that would land. Main's own
// candidate would change nothing and start no such CI, so it undoes the first merge that waits on it.
// A command can read the parent, so below a sifted tree that is sifted too.
func (g *Gate) parentFor(ctx context.Context, state *State, chain Chain, run Run) (object.ID, error) {
	main, waiting := chain.Tips[0], slices.Concat(chain.Suspects, chain.Tips[1:])
	parent := object.Commit{Parents: []object.ID{main.Commit}, Time: run.Started}
	switch {
	case !g.pushes() && run.Whole != "":
		parent.Tree, parent.Message = main.Tree, "landbot: the branch without its ignored files\n"
	case g.pushes() && run.Tree == main.Tree && len(waiting) > 0:
		parent.Tree, parent.Message = state.Whole(waiting[0].Tree), "landbot: what the next commit undoes\n"
	default:
		return main.Commit, nil
	}
	return g.Mirror.Git().WriteCommit(ctx, parent.Encode())
}

// writeCandidate makes a fresh, unsigned commit, so that a retry never meets an old status.
func (g *Gate) writeCandidate(ctx context.Context, tree object.ID, parents []object.ID, now time.Time) (object.ID, error) {
	message := fmt.Sprintf("%s\nRun %s.\n", candidateSubject, rand.Text())
	candidate := object.Commit{Tree: tree, Parents: parents, Time: now, Message: message}
	return g.Mirror.Git().WriteCommit(ctx, candidate.Encode())
}
