package git

import (
	"cmp"
	"context"

	"landbot/internal/git/object"
)

// Diff lists the paths that differ between two commits or trees, submodules included.
func (r *Repo) Diff(ctx context.Context, from, to object.ID) ([]object.Change, error) {
	edits, err := r.Edits(ctx, from, to)
	return object.ChangesOf(edits), err
}

// Edits is Diff with each path's old id. It lists what git diff-tree would, in the same order.
// Measure says beforehand how many that is.
func (r *Repo) Edits(ctx context.Context, from, to object.ID) (edits []object.Edit, _ error) {
	err := r.WithReader(ctx, func(reader *Reader) (err error) {
		edits, err = reader.Edits(from, to)
		return err
	})
	return edits, err
}

// Edits is Repo.Edits. The empty id stands for an empty tree.
func (r *Reader) Edits(from, to object.ID) ([]object.Edit, error) {
	before, after, err := r.tops(from, to)
	if err != nil {
		return nil, err
	}
	return r.appendEdits(nil, before, after, "")
}

func (r *Reader) tops(from, to object.ID) (before, after object.ID, err error) {
	if before, err = r.top(from); err == nil {
		after, err = r.top(to)
	}
	return before, after, err
}

func (r *Reader) appendEdits(edits []object.Edit, before, after object.ID, folder string) ([]object.Edit, error) {
	differences, _, err := r.compare(before, after)
	for _, d := range differences {
		switch {
		case err != nil:
		case d.IsFolder():
			edits, err = r.appendEdits(edits, d.Before.Folder(), d.After.Folder(), folder+d.Name()+"/")
		default:
			edits = append(edits, d.Edit(folder))
		}
	}
	return edits, err
}

// compare lists what differs between two versions of a folder, and reads ahead the folders among
// that. It also says how many bytes it compared.
func (r *Reader) compare(before, after object.ID) (differences []object.Difference, compared int, _ error) {
	if before == after {
		return nil, 0, nil
	}
	var raws [2]string
	err := cmp.Or(r.ctx.Err(), r.Expect([]object.ID{before, after}))
	for i, id := range []object.ID{before, after} {
		if id == "" || err != nil {
			continue
		}
		var found *cached
		if found, err = r.object(id, "tree"); err == nil {
			raws[i] = found.raw
		}
	}
	if err == nil {
		differences, err = object.CompareTrees(cmp.Or(before, after), raws[0], raws[1])
	}
	var folders []object.ID
	for _, d := range differences {
		if d.IsFolder() {
			folders = append(folders, d.Before.Folder(), d.After.Folder())
		}
	}
	if err == nil {
		err = r.Expect(folders)
	}
	return differences, len(raws[0]) + len(raws[1]), err
}

// Entry is what stands at a path in a commit.
type Entry struct {
	Mode object.Mode
	ID   object.ID
	Size int // of a file
}

// Entries looks paths up in a commit, without reading their content. Absent ones are left out.
func (r *Repo) Entries(ctx context.Context, commit object.ID, paths []string) (map[string]Entry, error) {
	entries := map[string]Entry{}
	return entries, r.WithReader(ctx, func(reader *Reader) error {
		var blobs []object.ID
		for _, path := range paths {
			found, err := reader.Find(commit, path)
			if err != nil {
				return err
			}
			if found.Mode != object.ModeAbsent {
				entries[path] = Entry{Mode: found.Mode, ID: found.ID()}
			}
			if found.Mode.IsBlob() {
				blobs = append(blobs, found.ID())
			}
		}
		sizes, err := reader.Sizes(blobs)
		for path, entry := range entries {
			entries[path] = Entry{entry.Mode, entry.ID, int(sizes[entry.ID])}
		}
		return err
	})
}
