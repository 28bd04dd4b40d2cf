package land

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/secrets"
	"landbot/internal/logging"
)

// workKey leaves out the commit that the work is merged onto: as long as it grows from the same
// commits, a rebuilt chain changes nothing about it.
type workKey struct {
	sha   object.ID
	epic  string
	fork  bool
	bases string
}

// work reads what a request's own commits hold.
func (l *Lander) work(ctx context.Context, repo *git.Repo, onto object.ID, request Request, made merged, stacked []object.ID) (checks.Work, error) {
	key := workKey{request.SHA, request.Epic.Key(), request.Pull.Fork, fmt.Sprint(made.roots, stacked)}
	return l.works.get(key, func() (work checks.Work, err error) {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			defer logging.Recover(&err)
			leaks, err := secrets.Scan(ctx, repo, made.patches)
			for _, leak := range leaks {
				work.Leaks = append(work.Leaks, checks.Leak{Commit: leak.Commit, Path: leak.Path, Line: leak.Line, Rule: leak.Rule})
			}
			return err
		})
		group.Go(func() (err error) {
			defer logging.Recover(&err)
			bases := made.roots
			if len(bases) != 1 || len(stacked) > 0 {
				if bases, err = repo.MergeBases(ctx, request.SHA, append([]object.ID{onto}, stacked...)...); err != nil {
					return err
				}
			}
			if work.Changes, err = l.changes(ctx, request.SHA, bases); err != nil {
				return err
			}
			if request.Pull.Fork {
				if work.LFSPointers, err = l.lfsPointers(ctx, work.Changes); err != nil {
					return err
				}
			}
			return l.evidence(ctx, request, made.brought, &work)
		})
		err = group.Wait()
		return work, err
	})
}

// changes is merge-base..sha. After criss-cross merges there are several bases, and the work's
// own changes are those that it makes to every one.
func (l *Lander) changes(ctx context.Context, sha object.ID, bases []object.ID) ([]object.Change, error) {
	var changes []object.Change
	for i, base := range bases {
		diff, err := l.Mirror.Git().Diff(ctx, base, sha)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			before := map[string]bool{}
			for _, change := range changes {
				before[change.Path] = true
			}
			diff = slices.DeleteFunc(diff, func(c object.Change) bool { return !before[c.Path] })
		}
		changes = diff
	}
	return changes, nil
}

// lfsPointers lists the changed files that are Git LFS pointers.
func (l *Lander) lfsPointers(ctx context.Context, changes []object.Change) ([]string, error) {
	const maxPointerSize = 1024 // by the LFS specification
	var blobs []object.ID
	for _, change := range changes {
		if change.NewMode.IsRegular() {
			blobs = append(blobs, change.NewID)
		}
	}
	headers, err := l.Mirror.Git().Headers(ctx, blobs...)
	if err != nil {
		return nil, err
	}
	small := slices.DeleteFunc(blobs, func(id object.ID) bool { return headers[id].Size > maxPointerSize })
	isPointer := map[object.ID]bool{}
	err = l.Mirror.Git().ReadObjects(ctx, small, func(id object.ID, content []byte) error {
		isPointer[id] = bytes.HasPrefix(content, []byte("version https://git-lfs.github.com/spec/"))
		return nil
	})
	var paths []string
	for _, change := range changes {
		if isPointer[change.NewID] {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}
