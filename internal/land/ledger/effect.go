package ledger

import (
	"context"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// effect asks what a first-parent commit, taken whole, does to the work of one landing.
type effect struct {
	repo       *git.Repo
	landing    life.Landing
	isEvidence func(path string, epic protocol.EpicID) bool
}

// takenBackBy reports whether a commit leaves nothing of the work. Where later changes had run
// into it, so that only a person could take it out, the commit must at least change that file.
func (e effect) takenBackBy(ctx context.Context, commit object.ID) (bool, error) {
	changed, err := e.changes(ctx, commit+"^", commit)
	if err != nil {
		return false, err
	}
	undoing, err := e.changes(ctx, e.landing.Merge, e.landing.Merge+"^")
	if err != nil || len(undoing) == 0 {
		return false, err
	}
	exact := true
	for path, change := range undoing {
		exact = exact && changed[path] == change
	}
	if exact {
		return true, nil
	}
	before, after, err := e.around(ctx, commit)
	for path, conflicts := range after {
		if _, touched := changed[path]; !conflicts || !before[path] || !touched {
			return false, err
		}
	}
	return len(before) > 0, err
}

// broughtBackBy reports whether a commit leaves more of the work than it found.
func (e effect) broughtBackBy(ctx context.Context, commit object.ID) (bool, error) {
	before, after, err := e.around(ctx, commit)
	for path, conflicts := range after {
		if conflicted, wasThere := before[path]; !wasThere || conflicted && !conflicts {
			return true, err
		}
	}
	return false, err
}

// wholeIn reports whether making the landing's change again would add nothing to a tree.
func (e effect) wholeIn(ctx context.Context, tree object.ID) (bool, error) {
	redone, err := e.repo.Redo(ctx, tree, e.landing.Merge)
	if err != nil {
		return false, err
	}
	lacking, err := e.differences(ctx, tree, redone)
	return len(lacking) == 0, err
}

// around finds what is left of the work before a commit and after it.
func (e effect) around(ctx context.Context, commit object.ID) (before, after map[string]bool, err error) {
	if before, err = e.left(ctx, commit+"^"); err != nil {
		return nil, nil, err
	}
	if after, err = e.left(ctx, commit); err != nil {
		return nil, nil, err
	}
	return before, after, nil
}

// left maps each path where undoing the landing would still change a commit to whether that conflicts.
func (e effect) left(ctx context.Context, id object.ID) (map[string]bool, error) {
	commit, err := e.repo.ReadCommit(ctx, id)
	if err != nil {
		return nil, err
	}
	undone, err := e.repo.Undo(ctx, commit.Tree, e.landing.Merge)
	if err != nil {
		return nil, err
	}
	return e.differences(ctx, commit.Tree, undone)
}

func (e effect) differences(ctx context.Context, tree object.ID, merged git.Merged) (map[string]bool, error) {
	changes, err := e.changes(ctx, tree, merged.Tree)
	paths := map[string]bool{}
	for path := range changes {
		paths[path] = false
	}
	for _, path := range merged.Conflicts {
		if !e.isEvidence(path, e.landing.Epic) {
			paths[path] = true
		}
	}
	return paths, err
}

// changes is a diff by path, without the landing's evidence.
func (e effect) changes(ctx context.Context, from, to object.ID) (map[string]object.Change, error) {
	diff, err := e.repo.Diff(ctx, from, to)
	changes := map[string]object.Change{}
	for _, change := range diff {
		if !e.isEvidence(change.Path, e.landing.Epic) {
			changes[change.Path] = change
		}
	}
	return changes, err
}
