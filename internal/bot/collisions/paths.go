package collisions

import (
	"context"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

// maxPaths is how many of one pull request's changed paths are compared with those of others.
const maxPaths = 5000

// Paths lists where a head's changes can conflict: at each path, and in each folder that it takes
// away, since git does not guess where another's new file in a moved folder belongs.
func Paths(ctx context.Context, repo *git.Repo, head object.ID, changes []object.Change) ([]string, error) {
	var paths, deleted []string
	for _, change := range changes[:min(maxPaths, len(changes))] {
		paths = append(paths, change.Path)
		if change.Deleted() {
			deleted = append(deleted, change.Path)
		}
	}
	thinned := foldersOf(deleted)
	thinned = thinned[:min(maxPaths, len(thinned))]
	left, err := repo.Entries(ctx, head, thinned)
	if err != nil {
		return nil, err
	}
	for _, folder := range thinned {
		if left[folder].ID == "" {
			paths = append(paths, folder)
		}
	}
	return paths, nil
}
