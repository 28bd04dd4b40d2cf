package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// WalkFirstParents calls visit for each commit on the tips' first-parent chains until it returns
// false. One tip's chain comes newest first.
func (r *Repo) WalkFirstParents(ctx context.Context, tips []object.ID, visit func(object.ID) bool) error {
	if len(tips) == 0 {
		return nil
	}
	enough := errors.New("enough")
	walk := call{args: []string{"rev-list", "--first-parent", "--stdin"}, stdin: idLines(tips)}
	err := r.stream(ctx, walk, func(stdout io.Reader) error {
		lines := bufio.NewScanner(stdout)
		for lines.Scan() {
			if !visit(object.ID(lines.Text())) {
				return enough
			}
		}
		return lines.Err()
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

// OffFirstParents returns those of the ids that are on no tip's first-parent chain.
func (r *Repo) OffFirstParents(ctx context.Context, tips, ids []object.ID) (map[object.ID]bool, error) {
	off := make(map[object.ID]bool, len(ids))
	for _, id := range ids {
		off[id] = true
	}
	if len(off) == 0 {
		return off, nil
	}
	return off, r.WalkFirstParents(ctx, tips, func(id object.ID) bool {
		delete(off, id)
		return len(off) > 0
	})
}

// Held returns those of the blobs that stand anywhere in the newest so many commits on tip's
// first-parent chain. Unless it finds them all early, it reads a whole tree.
func (r *Repo) Held(ctx context.Context, tip object.ID, commits int, blobs []object.ID) (map[object.ID]bool, error) {
	held, sought := map[object.ID]bool{}, map[object.ID]bool{}
	for _, blob := range blobs {
		sought[blob] = true
	}
	if len(sought) == 0 {
		return held, nil
	}
	enough := errors.New("enough")
	walk := call{args: []string{"rev-list", "--objects", "--no-object-names", "--first-parent", "--max-count=" + strconv.Itoa(commits), string(tip), "--"}}
	err := r.stream(ctx, walk, func(stdout io.Reader) error {
		lines := bufio.NewScanner(stdout)
		for lines.Scan() {
			if id := object.ID(lines.Text()); sought[id] {
				held[id] = true
			}
			if len(held) == len(sought) {
				return enough
			}
		}
		return lines.Err()
	})
	if errors.Is(err, enough) {
		return held, nil
	}
	return held, err
}

// ForkPoint is the newest commit on tip's first-parent chain that other contains, if there is one.
func (r *Repo) ForkPoint(ctx context.Context, tip, other object.ID) (object.ID, error) {
	out, err := r.output(ctx, "rev-list", "--first-parent", "--parents", string(tip), "^"+string(other), "--")
	if err != nil || out == "" {
		return tip, err
	}
	if oldest := strings.Fields(out[strings.LastIndexByte(out, '\n')+1:]); len(oldest) > 1 {
		return object.ID(oldest[1]), nil
	}
	return "", nil
}

// maxLookup is far above any real commit, and keeps a pushed object from filling memory.
const maxLookup = 16 << 20

// Lookup reads objects one at a time, each chosen after seeing the last, from one process.
type Lookup struct {
	questions io.Writer
	answers   *bufio.Reader
}

// WithLookup gives use a Lookup, which is good until use returns.
func (r *Repo) WithLookup(ctx context.Context, use func(*Lookup) error) error {
	stdin, questions, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _, _ = stdin.Close(), questions.Close() }()
	return r.stream(ctx, call{args: []string{"cat-file", "--batch"}, stdin: stdin}, func(stdout io.Reader) error {
		return errors.Join(use(&Lookup{questions, bufio.NewReader(stdout)}), questions.Close())
	})
}

// Commit returns a raw commit object, or nil if the id names an object of another type.
func (l *Lookup) Commit(id object.ID) ([]byte, error) {
	_, raw, err := l.ask(string(id))
	return raw, err
}

// Peel follows annotated tags to the object that is not one.
func (l *Lookup) Peel(id object.ID) (object.ID, error) {
	peeled, _, err := l.ask(string(id) + "^{}")
	return peeled, err
}

func (l *Lookup) ask(name string) (id object.ID, commit []byte, err error) {
	if _, err := io.WriteString(l.questions, name+"\n"); err != nil {
		return "", nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := l.answers.ReadString('\n')
	if err != nil {
		return "", nil, fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return "", nil, unreadObject(header)
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil || size > maxLookup {
		return "", nil, fmt.Errorf("%s is larger than %d MiB", name, maxLookup>>20)
	}
	content := make([]byte, size+1)
	if _, err := io.ReadFull(l.answers, content); err != nil {
		return "", nil, fmt.Errorf("git cat-file: %w", err)
	}
	if fields[1] == "commit" {
		commit = content[:size]
	}
	return object.ID(fields[0]), commit, nil
}
