package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// Diff lists the paths that differ between two commits or trees, submodules included.
func (r *Repo) Diff(ctx context.Context, from, to object.ID) ([]object.Change, error) {
	edits, err := r.Edits(ctx, from, to)
	return object.ChangesOf(edits), err
}

// Edits is Diff with each path's old id.
func (r *Repo) Edits(ctx context.Context, from, to object.ID) ([]object.Edit, error) {
	out, err := r.run(ctx, call{args: []string{
		"diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", string(from), string(to), "--",
	}})
	if err != nil {
		return nil, err
	}
	fields := nulFields(out)
	edits := make([]object.Edit, 0, len(fields)/2)
	for i := 0; i+1 < len(fields); i += 2 {
		meta := strings.Fields(strings.TrimPrefix(fields[i], ":"))
		if len(meta) != 5 {
			return nil, fmt.Errorf("git diff-tree: %q", fields[i])
		}
		edits = append(edits, object.Edit{OldID: object.ID(meta[2]), Change: object.Change{
			Path: fields[i+1], OldMode: object.Mode(meta[0]), NewMode: object.Mode(meta[1]), NewID: object.ID(meta[3]),
		}})
	}
	return edits, nil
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
	if len(paths) == 0 {
		return entries, nil
	}
	out, err := r.run(ctx, call{args: append([]string{"ls-tree", "-z", "--long", string(commit), "--"}, paths...)})
	if err != nil {
		return nil, err
	}
	for _, line := range nulFields(out) {
		meta, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(meta)
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-tree: %q", line)
		}
		size, _ := strconv.Atoi(fields[3]) // "-" for a folder or submodule
		entries[path] = Entry{Mode: object.Mode(fields[0]), ID: object.ID(fields[2]), Size: size}
	}
	return entries, nil
}

// Header is an object's type and size.
type Header struct {
	Type string
	Size int
}

// Headers describes those of the objects that the repository has.
func (r *Repo) Headers(ctx context.Context, ids ...object.ID) (map[object.ID]Header, error) {
	headers := map[object.ID]Header{}
	if len(ids) == 0 {
		return headers, nil
	}
	out, err := r.run(ctx, call{args: []string{"cat-file", "--batch-check", "--buffer"}, stdin: idLines(ids)})
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) == 3 {
			size, _ := strconv.Atoi(fields[2])
			headers[object.ID(fields[0])] = Header{Type: fields[1], Size: size}
		}
	}
	return headers, nil
}
