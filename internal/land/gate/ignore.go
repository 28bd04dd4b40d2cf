package gate

import (
	"context"

	"landbot/internal/git/object"
	"landbot/internal/land/gate/gatestate"
)

// Ignoring reports whether gate.ignore holds on this main, which it does not while that is red.
func (g *Gate) Ignoring(ctx context.Context, main Tip) (bool, error) {
	if !g.Rules.Ignores {
		return false, nil
	}
	state, err := g.Memory.Load(ctx)
	if err != nil {
		return false, err
	}
	sifted, err := g.sift(ctx, main.Tree)
	return !state.TestsWhole(g.Rules, sifted), err
}

// Alike reports whether two trees differ only in ignored files.
func (g *Gate) Alike(ctx context.Context, one, other object.ID) (bool, error) {
	one, err := g.sift(ctx, one)
	if err != nil {
		return false, err
	}
	other, err = g.sift(ctx, other)
	return one == other, err
}

// Rebuilt is the tree that lands on the strength of a run: the given one, with the files that the
// run generated. The run may have been made from a tree with other ignored files.
func (g *Gate) Rebuilt(ctx context.Context, run Run, tree object.ID) (object.ID, error) {
	tested, err := g.tested(ctx, run)
	if err != nil || tree == run.Tree {
		return tested, err
	}
	generated, err := g.Mirror.Git().Diff(ctx, run.Tree, tested)
	if err != nil {
		return "", err
	}
	return g.Mirror.Git().Overlay(ctx, tree, generated)
}

// tested is run.Tested, written anew if it is sifted: a new mirror has only the candidate.
func (g *Gate) tested(ctx context.Context, run Run) (object.ID, error) {
	if run.Whole == "" {
		return run.Tested, nil
	}
	candidate, err := g.Mirror.Git().ReadCommit(ctx, run.Candidate)
	if err != nil {
		return "", err
	}
	return g.sift(ctx, candidate.Tree)
}

func (g *Gate) sift(ctx context.Context, tree object.ID) (object.ID, error) {
	if !g.Rules.Ignores {
		return tree, nil
	}
	if generation := g.Mirror.Generation(); generation != g.siftedIn {
		g.sieve.Forget()
		g.siftedIn = generation
	}
	return g.sieve.Sift(ctx, g.Mirror.Git(), tree)
}

// sifting covers the trees of a chain, and reports whether that is all of them or, on a red main, only main's.
func (g *Gate) sifting(ctx context.Context, rules gatestate.Rules, state *State, chain Chain) (_ gatestate.Sifting, all bool, err error) {
	if !rules.Ignores {
		return nil, false, nil
	}
	sifting := gatestate.Sifting{}
	for i, tree := range chain.Trees() {
		if sifting[tree], err = g.sift(ctx, tree); err != nil {
			return nil, false, err
		}
		if i == 0 && state.TestsWhole(rules, sifting[tree]) {
			return sifting, false, nil
		}
	}
	return sifting, true, nil
}
