package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"landbot/internal/git/object"
)

// Overlay makes the changes in a tree, and returns the tree that results. Where a file and a folder
// need one name, the changes win.
func (r *Repo) Overlay(ctx context.Context, tree object.ID, changes []object.Change) (_ object.ID, err error) {
	dir, err := os.MkdirTemp("", "landbot-index-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var entries bytes.Buffer
	for _, change := range changes {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", change.NewMode, change.NewID, change.Path)
	}
	// An index would otherwise pass over the names that only another system's file system forbids.
	config, env := []string{"core.protectNTFS=false", "core.protectHFS=false"}, []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}
	var out []byte
	for _, step := range []call{
		{args: []string{"read-tree", string(tree)}},
		{args: []string{"update-index", "-z", "--index-info"}, stdin: &entries},
		{args: []string{"write-tree"}},
	} {
		step.config, step.env = config, env
		if out, err = r.run(ctx, step); err != nil {
			return "", err
		}
	}
	return object.ID(bytes.TrimSpace(out)), nil
}

// Fate is what became of a file that a tree had.
type Fate struct {
	Path     string
	Now      string // where it is afterwards; empty if it is deleted
	TakesOut bool   // it loses or changes a line, is binary and changes, or changes its mode
}

// Fates lists the files of one tree that another moves, changes or lacks.
func (r *Repo) Fates(ctx context.Context, from, to object.ID) ([]Fate, error) {
	out, err := r.run(ctx, call{args: []string{
		"diff-tree", "-r", "-z", "--raw", "--numstat", "--find-renames", "-l1000", "--diff-filter=a", "--ignore-submodules=none", string(from), string(to), "--",
	}})
	if err != nil {
		return nil, err
	}
	var (
		fates    []Fate
		sameBlob []bool
		fields   = nulFields(out)
	)
	for len(fields) > 1 && strings.HasPrefix(fields[0], ":") {
		meta := strings.Fields(fields[0][1:])
		if len(meta) != 5 || meta[4][0] == 'R' && len(fields) < 3 {
			return nil, fmt.Errorf("git diff-tree: %q", fields[0])
		}
		fate := Fate{Path: fields[1], Now: fields[1], TakesOut: meta[0] != meta[1]}
		fields = fields[2:]
		switch meta[4][0] {
		case 'R':
			fate.Now, fields = fields[0], fields[1:]
		case 'D':
			fate.Now = ""
		}
		fates, sameBlob = append(fates, fate), append(sameBlob, meta[2] == meta[3])
	}
	// The counts follow in the same order. A rename's two paths are fields of their own.
	for i := range fates {
		counts := strings.SplitN(strings.Join(fields[:min(1, len(fields))], ""), "\t", 3)
		if len(counts) != 3 || counts[2] == "" && len(fields) < 3 {
			return nil, fmt.Errorf("git diff-tree: no counts for %q", fates[i].Path)
		}
		fates[i].TakesOut = fates[i].TakesOut || counts[1] != "0" && !sameBlob[i]
		fields = fields[1:]
		if counts[2] == "" {
			fields = fields[2:]
		}
	}
	return fates, nil
}
