package oneshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"landbot/internal/checks/ci"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
	"landbot/internal/land"
)

// borrow lets check judge the shas that only the worker's checkout has, as if their branches had
// been pushed. It follows a fetch, and may name a request's branch.
func (r *run) borrow(ctx context.Context, requests []land.Request) error {
	if r.Checkout == nil || r.Signer != nil {
		return nil
	}
	var shas []object.ID
	for _, request := range requests {
		if len(request.SHA) == len(r.lander.Mirror.Tip(r.Base)) {
			shas = append(shas, request.SHA)
		}
	}
	borrowed, err := r.lander.Mirror.Borrow(ctx, r.Checkout, r.annexDir, shas)
	if errors.Is(err, git.ErrIncomplete) {
		return fmt.Errorf("the work is not pushed, and %w; push it, or run `git fetch --unshallow`", err)
	}
	if err != nil {
		return err
	}
	if r.forge != nil {
		r.forge.unpushed = slices.Collect(maps.Keys(borrowed))
	}
	for i, request := range requests {
		if branches, unpushed := borrowed[request.SHA]; unpushed {
			if err := r.supposePushed(ctx, &requests[i], branches); err != nil {
				return err
			}
		}
	}
	return nil
}

// supposePushed has the local branches that contain a request's sha stand for the remote's.
func (r *run) supposePushed(ctx context.Context, request *land.Request, branches map[string]object.ID) error {
	current, err := r.Checkout.HeadBranch(ctx)
	if err != nil {
		return err
	}
	pull, heads := &request.Pull, map[string]object.ID{}
	// Work is judged against the integration branches as the remote has them.
	integrates := func(branch string) bool {
		return branch == r.Base || refname.Protected(r.Policy.Branches, mirror.Heads+branch)
	}
	maps.DeleteFunc(branches, func(branch string, _ object.ID) bool { return integrates(branch) })
	pull.Branch = cmp.Or(pull.Branch, branchOf(request.SHA, branches, refname.Short(current)))
	switch {
	case pull.Fork:
		heads[mirror.PullRef(pull.Number)] = cmp.Or(branches[pull.Branch], request.SHA)
	case pull.Branch == "": // the brief or the handoff will say which
		for branch, tip := range branches {
			heads[mirror.Heads+branch] = tip
		}
	case !integrates(pull.Branch):
		heads[mirror.Heads+pull.Branch] = cmp.Or(branches[pull.Branch], request.SHA)
	}
	note := fmt.Sprintf("landbot: %s is not pushed yet, so it is judged from this checkout", request.SHA.Short())
	for ref, tip := range heads {
		fits, err := r.lander.Mirror.Suppose(ctx, ref, request.SHA, tip)
		if err != nil {
			return err
		}
		if !fits && len(heads) == 1 {
			note += "; its branch on the remote has commits that it lacks"
		}
	}
	if !slices.Contains(r.noted, note) {
		r.noted = append(r.noted, note)
		r.show("")
		fmt.Fprintln(r.Progress, note)
	}
	return nil
}

// branchOf picks a sha's own branch among those that contain it, or none if that would be a guess.
func branchOf(sha object.ID, branches map[string]object.ID, current string) string {
	names := slices.Collect(maps.Keys(branches))
	if exact := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return branches[name] != sha }); len(exact) > 0 {
		names = exact
	}
	switch {
	case slices.Contains(names, current):
		return current
	case len(names) == 1:
		return names[0]
	}
	return ""
}

// Checks asks nothing about an unpushed commit, which a forge may answer with an error.
func (f *onForge) Checks(ctx context.Context, commit object.ID, required []ci.Required) ([]ci.Result, error) {
	if slices.Contains(f.unpushed, commit) {
		return ci.Evaluate(required, nil), nil
	}
	return f.Repo.Checks(ctx, commit, required)
}
