package land

import (
	"context"
	"fmt"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
)

// mostUnlanded bounds the commits that are listed for all of a pass's requests together.
const mostUnlanded = 10 * checks.MaxCommits

// unlanded is the commits that a pass's shas have and main lacks. Git lists them once, when the
// first merge needs them, and each merge's share is worked out from that.
type unlanded struct {
	main   object.ID
	shas   []object.ID
	graph  git.Graph // nil until it is needed
	listed bool      // and the graph holds all of it
}

// of is a graph that holds all that one sha brings to main, as far as one past the limit.
func (u *unlanded) of(ctx context.Context, repo *git.Repo, sha object.ID) (_ git.Graph, err error) {
	if u.graph == nil {
		if u.graph, err = repo.BroughtUpTo(ctx, mostUnlanded+1, u.main, u.shas...); err != nil {
			u.graph = git.Graph{} // one sha may be at fault, and must not fail the others
		}
		u.listed = err == nil && len(u.graph) <= mostUnlanded
	}
	if u.listed {
		return u.graph, nil
	}
	return repo.BroughtUpTo(ctx, checks.MaxCommits+1, u.main, sha)
}

// growth is how a sha stands to the end of a chain.
type growth struct {
	brought git.Graph   // the commits that it has and the chain lacks
	roots   []object.ID // those that they grow from
	// beneath lists the chain's shas that brought one of the roots.
	beneath []object.ID
}

// growthKey leaves out the chain: as long as a sha grows from the same commits, it brings the same.
type growthKey struct {
	sha   object.ID
	roots string
}

func (g growth) key(sha object.ID) growthKey { return growthKey{sha, fmt.Sprint(g.roots)} }

func (l *Lander) growthOf(ctx context.Context, onto *chain, sha object.ID) (growth, error) {
	graph, err := l.unlanded.of(ctx, l.Mirror.Git(), sha)
	if err != nil {
		return growth{}, err
	}
	if !l.unlanded.listed && len(graph) > checks.MaxCommits {
		return growth{}, checks.ManyCommits
	}
	g := growth{brought: git.Graph{}}
	for unseen := []object.ID{sha}; len(unseen) > 0; unseen = unseen[1:] {
		commit := unseen[0]
		parents, isUnlanded := graph[commit]
		_, seen := g.brought[commit]
		switch bringer := onto.bringers[commit]; {
		case bringer != "":
			g.beneath = append(g.beneath, bringer)
		case isUnlanded && !seen:
			g.brought[commit], unseen = parents, append(unseen, parents...)
		}
	}
	g.roots, g.beneath = g.brought.Boundary(), slices.Compact(slices.Sorted(slices.Values(g.beneath)))
	return g, nil
}

// standIn is a commit to merge a sha onto in place of the chain's end, with a tree. It has the same
// history in common with the sha, and so gives the same merge. But git finds their base without
// walking down the chain, which would cost more with each merge.
func (l *Lander) standIn(ctx context.Context, onto *chain, tree object.ID, g growth) (object.ID, error) {
	if tree == onto.main.Tree && len(g.beneath) == 0 {
		return onto.main.Commit, nil
	}
	return l.scratchAt(ctx, time.Time{}, tree, "Stand in for the chain", append([]object.ID{onto.main.Commit}, g.beneath...)...)
}
