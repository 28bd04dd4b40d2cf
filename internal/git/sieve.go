package git

import (
	"context"
	"slices"

	"landbot/internal/git/object"
)

// mostSifted is about half of the folders that a Sieve remembers.
const mostSifted = 1 << 14

// Sieve makes trees that lack some files. It remembers the folders that it has been through, so a
// tree costs only those that changed. It is not safe for concurrent use.
type Sieve struct {
	// Drops picks among the plain files. Links and submodules always stay.
	Drops func(path string) bool

	newer, older map[folderAt]object.ID // empty for a folder of which nothing stays
}

type folderAt struct {
	prefix string
	id     object.ID
}

// Forget is for a repository that may have lost the trees which the sieve wrote.
func (s *Sieve) Forget() { s.newer, s.older = nil, nil }

// Sift stores and returns the tree without the files to drop, and without the folders that this empties.
func (s *Sieve) Sift(ctx context.Context, repo *Repo, tree object.ID) (sifted object.ID, _ error) {
	err := repo.WithReader(ctx, func(reader *Reader) (err error) {
		sifted, err = s.folder(ctx, repo, reader, folderAt{id: tree})
		return err
	})
	return sifted, err
}

func (s *Sieve) folder(ctx context.Context, repo *Repo, reader *Reader, at folderAt) (sifted object.ID, err error) {
	sifted, known := s.newer[at]
	if !known {
		sifted, known = s.older[at]
	}
	if !known {
		if sifted, err = s.afresh(ctx, repo, reader, at); err != nil {
			return "", err
		}
	}
	if s.newer == nil || len(s.newer) >= mostSifted {
		s.newer, s.older = map[folderAt]object.ID{}, s.newer
	}
	s.newer[at] = sifted
	return sifted, nil
}

func (s *Sieve) afresh(ctx context.Context, repo *Repo, reader *Reader, at folderAt) (object.ID, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	entries, err := reader.Tree(at.id)
	if err != nil {
		return "", err
	}
	var kept object.Tree
	for _, entry := range entries {
		if entry.Mode == object.ModeFolder {
			inner, err := s.folder(ctx, repo, reader, folderAt{at.prefix + entry.Name + "/", entry.ID()})
			if err != nil {
				return "", err
			}
			if inner != "" {
				kept = append(kept, entry.Holding(inner))
			}
		} else if !entry.Mode.IsRegular() || !s.Drops(at.prefix+entry.Name) {
			kept = append(kept, entry)
		}
	}
	switch {
	case len(kept) == 0 && at.prefix != "":
		return "", nil
	case slices.Equal(kept, entries):
		return at.id, nil
	}
	return repo.write(ctx, "tree", kept.Encode(), at.id)
}
