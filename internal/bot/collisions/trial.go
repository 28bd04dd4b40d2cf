package collisions

import (
	"context"
	"slices"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/merging"
)

// trial plays out landings in the mirror. It serves one pass, in which no branch moves.
type trial struct {
	repo  *git.Repo
	now   time.Time
	heads map[object.ID]bool // of all open pull requests
	alone map[int]landing    // by pull request
}

// landing is a pull request merged onto its branch by itself.
type landing struct {
	commit    object.ID // where it conflicts, its tree holds the markers
	conflicts []string
}

func newTrial(repo *git.Repo, now time.Time, pulls []Pull) trial {
	t := trial{repo: repo, now: now, heads: map[object.ID]bool{}, alone: map[int]landing{}}
	for _, pull := range pulls {
		t.heads[pull.Head] = true
	}
	return t
}

// conflicts lists the paths in which second could not land because first has. A merge of one head
// with the other would not do: it also finds what the branch changed between their bases.
func (t trial) conflicts(ctx context.Context, first, second Pull) ([]string, error) {
	if stacked, err := t.stacked(ctx, first, second); err != nil || stacked {
		return nil, err
	}
	ahead, err := t.land(ctx, first)
	if err != nil {
		return nil, err
	}
	both, err := merging.Merge(ctx, t.repo, second.Policy, ahead.commit, second.Head)
	if err != nil || len(both.Conflicts) == 0 {
		return nil, err
	}
	behind, err := t.land(ctx, second)
	if err != nil {
		return nil, err
	}
	withBranch := slices.Concat(ahead.conflicts, behind.conflicts)
	if len(withBranch) == 0 {
		return both.Conflicts, nil
	}
	direct, err := t.direct(ctx, first, second)
	onlyWithBranch := setOf(withBranch)
	for _, path := range direct {
		delete(onlyWithBranch, path)
	}
	return slices.DeleteFunc(both.Conflicts, func(path string) bool { return onlyWithBranch[path] }), err
}

// stacked reports whether one is built on the other's unlanded commits, be it on an earlier head.
// Two that are both built on a third's head are not.
func (t trial) stacked(ctx context.Context, a, b Pull) (bool, error) {
	shared, err := t.repo.MergeBases(ctx, a.Head, b.Head)
	if err != nil {
		return false, err
	}
	if slices.Contains(shared, a.Head) || slices.Contains(shared, b.Head) {
		return true, nil
	}
	shared = slices.DeleteFunc(shared, func(commit object.ID) bool { return t.heads[commit] || commit == a.Onto })
	if len(shared) == 0 {
		return false, nil
	}
	unlanded, err := t.repo.Brought(ctx, a.Onto, shared...)
	return len(unlanded) > 0, err
}

func (t trial) land(ctx context.Context, pull Pull) (landing, error) {
	if known, ok := t.alone[pull.Number]; ok {
		return known, nil
	}
	merged, err := merging.Merge(ctx, t.repo, pull.Policy, pull.Onto, pull.Head)
	if err != nil {
		return landing{}, err
	}
	scratch := object.Commit{Tree: merged.Tree, Parents: []object.ID{pull.Onto, pull.Head}, Time: t.now, Message: "Trial merge\n"}
	commit, err := t.repo.WriteCommit(ctx, scratch.Encode())
	if err != nil {
		return landing{}, err
	}
	t.alone[pull.Number] = landing{commit, merged.Conflicts}
	return t.alone[pull.Number], nil
}

// direct lists the conflicts between two heads that left the branch at the same commit. Between
// others it lists none, since the branch's own changes cannot be told apart from theirs.
func (t trial) direct(ctx context.Context, a, b Pull) ([]string, error) {
	baseOfA, err := t.repo.MergeBases(ctx, a.Head, a.Onto)
	if err != nil {
		return nil, err
	}
	baseOfB, err := t.repo.MergeBases(ctx, b.Head, b.Onto)
	if err != nil || !slices.Equal(baseOfA, baseOfB) {
		return nil, err
	}
	merged, err := merging.Merge(ctx, t.repo, b.Policy, a.Head, b.Head)
	return merged.Conflicts, err
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}
