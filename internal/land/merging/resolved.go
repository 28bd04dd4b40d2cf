package merging

import (
	"context"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/merging/lines"
	"landbot/internal/land/merging/resolve"
)

// maxResolved is how many files one merge may have settled. A record names no more.
const maxResolved = 100

// resolveAll gives the content of each of the files that the resolver can settle.
func resolveAll(ctx context.Context, repo *git.Repo, sides map[string]git.Sides, paths []string) (map[string][]byte, error) {
	resolved := map[string][]byte{}
	if len(paths) > maxResolved {
		return resolved, nil
	}
	return resolved, repo.WithReader(ctx, func(reader *git.Reader) error {
		for _, path := range paths {
			var versions [3][]byte
			for i, entry := range []git.Entry{sides[path].Base, sides[path].Ours, sides[path].Theirs} {
				if entry.ID == "" {
					continue
				}
				var err error
				if versions[i], err = reader.Head(entry.ID, lines.MaxBytes+1); err != nil {
					return err
				}
			}
			if content, ok := resolve.Merge(path, versions[0], versions[1], versions[2]); ok {
				resolved[path] = content
			}
		}
		return nil
	})
}

// write puts the settled files in the place of git's, which hold conflict markers.
func write(ctx context.Context, repo *git.Repo, result Result, resolved map[string][]byte) (object.ID, error) {
	var changes []object.Change
	for _, path := range result.Resolved {
		blob, err := repo.WriteBlob(ctx, resolved[path])
		if err != nil {
			return "", err
		}
		changes = append(changes, object.Change{Path: path, NewMode: result.Sides[path].Mode(), NewID: blob})
	}
	return repo.Overlay(ctx, result.Tree, changes)
}
