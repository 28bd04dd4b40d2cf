// Package merging is git's own merge under a repository's policy, which may settle some conflicts.
package merging

import (
	"context"
	"slices"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
)

// Result is a merge. Its tree is usable only if nothing conflicts. Each list is sorted.
type Result struct {
	Tree      object.ID
	Conflicts []string
	United    []string // the paths in which a union kept both sides of a conflict
	Resolved  []string // those whose conflicts auto_resolve settled
	Replaced  []string // the generated files that conflict, in which our side stands until it is rebuilt
}

// Aided reports whether the merge is clean only because a conflict was settled.
func (r Result) Aided() bool { return len(r.United)+len(r.Resolved)+len(r.Replaced) > 0 }

// Merge merges the commit theirs into the commit ours. Unrelated commits give git.ErrUnrelated.
func Merge(ctx context.Context, repo *git.Repo, policy *config.Repo, ours, theirs object.ID) (Result, error) {
	merged, err := repo.Merge(ctx, ours, theirs, nil)
	var result Result
	resolve := map[string]git.Resolution{}
	for _, path := range merged.Conflicts {
		if Generated(policy, path) {
			resolve[path], result.Replaced = git.KeepOurs, append(result.Replaced, path)
		} else if policy.UnionMerge.Match(path) {
			resolve[path], result.United = git.KeepBoth, append(result.United, path)
		}
	}
	if err == nil && len(resolve) > 0 {
		merged, err = repo.Merge(ctx, ours, theirs, resolve)
	}
	result.Tree, result.Conflicts = merged.Tree, merged.Conflicts
	return result, err
}

// Generated reports whether a regenerate command rebuilds a file.
func Generated(policy *config.Repo, path string) bool {
	return slices.ContainsFunc(policy.Regenerate, func(step config.Regenerate) bool { return step.Paths.Match(path) })
}
