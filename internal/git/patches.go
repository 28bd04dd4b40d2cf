package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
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

// Patches lists the commits that tip has and base lacks, oldest first. With no base it lists all.
func (r *Repo) Patches(ctx context.Context, tip, base object.ID) ([]Patch, error) {
	return r.shared.patchesOnce(tip, base, func() ([]Patch, error) { return r.patches(ctx, tip, base) })
}

func (r *Repo) patches(ctx context.Context, tip, base object.ID) ([]Patch, error) {
	args := []string{"rev-list", "--reverse", "--topo-order", string(tip)}
	if base != "" {
		args = append(args, "^"+string(base))
	}
	commits, err := r.run(ctx, call{args: append(args, "--")})
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	var patches []Patch
	diff := call{
		// -c: of a merge, only the files that it took from no parent. --always: empty commits too.
		args:  []string{"diff-tree", "--stdin", "--always", "--root", "-r", "-c", "--raw", "-M", "-z", "--no-abbrev"},
		stdin: bytes.NewReader(commits),
	}
	err = r.stream(ctx, diff, func(stdout io.Reader) (err error) {
		patches, err = readPatches(bufio.NewReaderSize(stdout, 64<<10))
		return err
	})
	return patches, err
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

// ObjectStream gives the content of objects one after another, holding none of them in memory.
type ObjectStream struct {
	batch   *bufio.Reader
	current io.LimitedReader
	shared  *shared
}

// StreamObjects lets read take the objects, in order, from one process. It must take them all,
// or return an error.
func (r *Repo) StreamObjects(ctx context.Context, ids []object.ID, read func(*ObjectStream) error) error {
	batch := call{args: []string{"cat-file", "--batch", "--buffer"}, stdin: idLines(ids)}
	return r.stream(ctx, batch, func(stdout io.Reader) error {
		if err := read(&ObjectStream{batch: bufio.NewReaderSize(stdout, 64<<10), shared: r.shared}); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, stdout)
		return err
	})
}

// Next moves on to the next object. Its reader is good until the next call.
func (s *ObjectStream) Next() (io.Reader, error) {
	if s.current.R != nil {
		if _, err := s.batch.Discard(int(s.current.N) + len("\n")); err != nil {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
	}
	header, err := s.batch.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header = strings.TrimSpace(header)
	size, err := strconv.ParseInt(header[strings.LastIndexByte(header, ' ')+1:], 10, 64)
	if err != nil {
		return nil, unreadObject(header)
	}
	s.current = io.LimitedReader{R: s.batch, N: size}
	if s.shared == nil {
		return &s.current, nil
	}
	id, _, _ := strings.Cut(header, " ")
	return &sifter{shared: s.shared, content: &s.current, id: object.ID(id), size: size}, nil
}
