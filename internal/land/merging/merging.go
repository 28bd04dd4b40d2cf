// Package merging is git's own merge, steered by the branch's attributes and by a policy that may
// settle some conflicts.
package merging

import (
	"cmp"
	"context"
	"slices"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/merging/resolve"
)

// Result is a merge. Its tree, and what it says was settled, hold only if nothing conflicts. Each list is sorted.
type Result struct {
	Tree      object.ID
	Conflicts []string
	Whole     []string // of the conflicts, the files that attributes forbid merging line by line
	United    []string // the paths in which a union kept both sides of a conflict
	Resolved  []string // those whose conflicts auto_resolve settled
	Replaced  []string // the generated files that conflict, in which our side stands until it is rebuilt
	// Sides has the paths in which git itself finds a conflict, settled or not.
	Sides map[string]git.Sides
}

// Aided reports whether the merge is clean only because a conflict was settled.
func (r Result) Aided() bool { return len(r.United)+len(r.Resolved)+len(r.Replaced) > 0 }

// Onto is the commit that is merged onto, whose attributes count. Its tree may be left out.
type Onto struct{ Commit, Tree object.ID }

// Merge merges the commit theirs into the commit ours. Unrelated commits give git.ErrUnrelated.
// For many merges a Merger is cheaper.
func Merge(ctx context.Context, repo *git.Repo, policy *config.Repo, ours, theirs object.ID) (Result, error) {
	return new(Merger).Merge(ctx, repo, policy, Onto{Commit: ours}, theirs)
}

// Merge is the function of that name. It takes one git process unless both sides changed one file.
func (m *Merger) Merge(ctx context.Context, repo *git.Repo, policy *config.Repo, ours Onto, theirs object.ID) (Result, error) {
	merged, err := m.plain(ctx, repo, git.Pair{Ours: ours.Commit, Theirs: theirs})
	if err != nil {
		return Result{}, err
	}
	// Attributes matter only where git merged lines.
	drivers, err := m.drivers(ctx, repo, cmp.Or(ours.Tree, ours.Commit), merged.Blended)
	if err != nil {
		return Result{}, err
	}
	p, conflicts := plan{policy, drivers, merged.Sides}, withBinary(merged, drivers)
	resolved, err := resolveAll(ctx, repo, merged.Sides, slices.DeleteFunc(slices.Clone(conflicts), func(path string) bool { return !p.mayResolve(path) }))
	if err != nil {
		return Result{}, err
	}
	result, resolutions := p.settle(conflicts, resolved)
	if len(resolutions) > 0 {
		if merged, err = repo.Merge(ctx, ours.Commit, theirs, resolutions); err != nil {
			return Result{}, err
		}
	}
	// No driver settles a deleted or binary file, for one, so git has the last word.
	left := slices.DeleteFunc(slices.Concat(merged.Conflicts, result.Whole), func(path string) bool { return slices.Contains(result.Resolved, path) })
	slices.Sort(left)
	result.Tree, result.Conflicts = merged.Tree, slices.Compact(left)
	if len(left) == 0 && len(resolved) > 0 {
		result.Tree, err = write(ctx, repo, result, resolved)
	}
	return result, err
}

// Foresee makes in one git process the merges that Merge is about to be asked for. It forgets those
// that were foreseen before.
func (m *Merger) Foresee(ctx context.Context, repo *git.Repo, pairs []git.Pair) {
	m.foreseen = repo.MergeAll(ctx, pairs)
}

func (m *Merger) plain(ctx context.Context, repo *git.Repo, pair git.Pair) (git.Merged, error) {
	if merged, found := m.foreseen[pair]; found {
		delete(m.foreseen, pair)
		return merged, nil
	}
	return repo.Merge(ctx, pair.Ours, pair.Theirs, nil)
}

// plan decides what becomes of each conflict.
type plan struct {
	policy  *config.Repo
	drivers map[string]git.Driver
	sides   map[string]git.Sides
}

func (p plan) unites(path string) bool {
	driver := p.drivers[path]
	return !Generated(p.policy, path) && (driver == git.Union || driver == git.Text && p.policy.UnionMerge.Match(path))
}

func (p plan) mayResolve(path string) bool {
	sides := p.sides[path]
	return p.policy.AutoResolve.Match(path) && !p.policy.Fence.Match(path) && !p.policy.Ignores(path) &&
		p.drivers[path] != git.Binary && !p.unites(path) && sides.OnlyLines && (sides.Base.ID != "" || resolve.IsSumFile(path))
}

// settle sorts the conflicts by their remedy, and says which of those are git's to apply.
func (p plan) settle(conflicts []string, resolved map[string][]byte) (Result, map[string]git.Resolution) {
	result, resolutions := Result{Sides: p.sides}, map[string]git.Resolution{}
	for _, path := range conflicts {
		switch _, isResolved := resolved[path]; {
		case isResolved:
			result.Resolved = append(result.Resolved, path)
		case Generated(p.policy, path):
			resolutions[path], result.Replaced = git.KeepOurs, append(result.Replaced, path)
		case p.unites(path):
			resolutions[path], result.United = git.KeepBoth, append(result.United, path)
		case p.drivers[path] == git.Binary:
			result.Whole = append(result.Whole, path)
		}
	}
	return result, resolutions
}

// Generated reports whether a regenerate command rebuilds a file.
func Generated(policy *config.Repo, path string) bool {
	return slices.ContainsFunc(policy.Regenerate, func(step config.Regenerate) bool { return step.Paths.Match(path) })
}
