package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"landbot/internal/git/object"
)

// Patch is what one commit writes. It names whole blobs and holds no diff, since git's diffs
// leave out what it takes for binary, in a merge even under --text.
type Patch struct {
	Commit object.ID
	Files  []PatchedFile
}

// PatchedFile is a file whose content differs from that in each of the commit's parents.
type PatchedFile struct {
	Path   string
	Before []object.ID // its blobs in the parents that have it, under whatever name
	After  object.ID
}

// Patches lists the commits of a graph that tip leads to, each after its parents. It starts git only
// for those in which a file may have been renamed, since telling that is git's art.
func (r *Repo) Patches(ctx context.Context, tip object.ID, graph Graph) (patches []Patch, _ error) {
	var hard []object.ID
	err := r.WithReader(ctx, func(reader *Reader) error {
		for _, commit := range graph.ParentsFirst(tip) {
			patch, plain, err := reader.plainPatch(commit, graph[commit])
			if err != nil {
				return err
			}
			patches = append(patches, patch)
			if !plain {
				hard = append(hard, commit)
			}
		}
		return nil
	})
	if err != nil || len(hard) == 0 {
		return patches, err
	}
	diff := call{
		// -c: of a merge, only the files that it took from no parent. --always: empty commits too.
		args:  []string{"diff-tree", "--stdin", "--always", "--root", "-r", "-c", "--raw", "-M", "-z", "--no-abbrev"},
		stdin: idLines(hard),
	}
	return patches, r.stream(ctx, diff, func(stdout io.Reader) error {
		found, err := readPatches(bufio.NewReaderSize(stdout, 64<<10))
		for i := range patches {
			if len(found) > 0 && found[0].Commit == patches[i].Commit {
				patches[i], found, hard = found[0], found[1:], hard[1:]
			}
		}
		if err == nil && len(hard) > 0 {
			return fmt.Errorf("git diff-tree: nothing about %s", hard[0])
		}
		return err
	})
}

// plainPatch is a commit's patch, unless a file in it may have been renamed.
func (r *Reader) plainPatch(commit object.ID, parents []object.ID) (patch Patch, plain bool, _ error) {
	patch.Commit = commit
	if len(parents) > 1 {
		return r.mergePatch(commit, parents)
	}
	edits, err := r.Edits(cmp.Or(parents...), commit)
	if slices.ContainsFunc(edits, object.Edit.Added) && slices.ContainsFunc(edits, object.Edit.Deleted) {
		return patch, false, err
	}
	for _, edit := range edits {
		file := PatchedFile{Path: edit.Path, After: edit.NewID}
		if edit.OldMode.IsBlob() {
			file.Before = []object.ID{edit.OldID}
		}
		if edit.NewMode.IsBlob() && !slices.Contains(file.Before, file.After) {
			patch.Files = append(patch.Files, file)
		}
	}
	return patch, true, err
}

func readPatches(reader *bufio.Reader) ([]Patch, error) {
	var patches []Patch
	for {
		field, err := reader.ReadString(0)
		if field == "" && err == io.EOF {
			return patches, nil
		}
		field = strings.TrimSuffix(field, "\x00")
		if commit, ok := object.ParseID(field); ok {
			patches = append(patches, Patch{Commit: commit})
			continue
		}
		// A colon for each parent; a mode for each and for the result; their ids; the status.
		entry := strings.TrimLeft(field, ":")
		parents, words := len(field)-len(entry), strings.Fields(entry)
		if len(patches) == 0 || parents == 0 || len(words) != 2*parents+3 {
			return nil, fmt.Errorf("git diff-tree: unexpected %q", field)
		}
		path, err := reader.ReadString(0)
		if err == nil && parents == 1 && strings.HasPrefix(words[4], "R") {
			path, err = reader.ReadString(0)
		}
		if err != nil {
			return nil, fmt.Errorf("git diff-tree: %w", err)
		}
		modes, ids := words[:parents+1], words[parents+1:]
		file := PatchedFile{Path: strings.TrimSuffix(path, "\x00"), After: object.ID(ids[parents])}
		for i := range parents {
			if modeOfBlob(modes[i]) {
				file.Before = append(file.Before, object.ID(ids[i]))
			}
		}
		if modeOfBlob(modes[parents]) && !slices.Contains(file.Before, file.After) {
			patch := &patches[len(patches)-1]
			patch.Files = append(patch.Files, file)
		}
	}
}

// modeOfBlob is false for an absent file and for a submodule.
func modeOfBlob(mode string) bool { return mode != "000000" && mode != "160000" }
