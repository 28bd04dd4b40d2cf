package guard

import (
	"context"
	"slices"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/ledger"
	"landbot/internal/record"
)

// maxTurns bounds a row of reverts of reverts.
const maxTurns = 20

// revertedBy gives the paths in which a landing reverts earlier work, by the word of its record or
// of a commit that it brought. That work may be of any age.
func (s undoSearch) revertedBy(ctx context.Context, l landing) (map[string]bool, error) {
	paths, known := s.reverts[l.id]
	if known {
		return paths, nil
	}
	brought := git.Graph{l.id: l.Parents}
	if len(l.Parents) > 1 {
		var err error
		if brought, err = s.Repo.Brought(ctx, l.Parents[0], l.id); err != nil {
			return nil, err
		}
	}
	paths = map[string]bool{}
	for id, parents := range brought {
		reverts, err := s.isRevert(ctx, id, brought)
		if err != nil {
			return nil, err
		}
		if !reverts || len(parents) == 0 {
			continue
		}
		changes, err := s.Repo.Diff(ctx, parents[0], id)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			paths[change.Path] = true
		}
	}
	s.reverts[l.id] = paths
	return paths, nil
}

// isRevert reports whether a commit says that it takes away work from before its own landing.
// Reverting a revert brings work back, and so is none.
func (s undoSearch) isRevert(ctx context.Context, id object.ID, landed git.Graph) (bool, error) {
	turns := 0
	for ; id != "" && turns < maxTurns; turns++ {
		commit, err := s.Reader.Commit(id)
		if err != nil {
			return false, err
		}
		targets := ledger.Reverted(commit.Message)
		if entry, err := record.Parse(commit.Message); err == nil && entry.Kind == record.Revert {
			targets = slices.Insert(targets, 0, entry.Reverts)
		}
		if len(targets) == 0 {
			break
		}
		if id, err = s.Repo.CommitNamed(ctx, string(targets[0])); err != nil {
			return false, err
		}
		if _, own := landed[id]; own {
			return false, nil
		}
	}
	return turns%2 == 1, nil
}
