package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

const (
	// maxCachedEntries bounds the memory that a Reader's trees take, to about 25 MiB.
	maxCachedEntries = 250_000
	// maxCommit is how much of a commit is read. It cuts only an absurd message short.
	maxCommit = 1 << 20
)

// Reader answers any number of questions about objects from one process, which starts with the
// first of them. It is not safe for concurrent use, and of no use after an error.
type Reader struct {
	start     func() error
	questions io.Writer
	answers   *bufio.Reader
	trees     map[object.ID]object.Tree
	cached    int
}

// WithReader gives use a Reader, which is good until use returns.
func (r *Repo) WithReader(ctx context.Context, use func(*Reader) error) (err error) {
	reader := &Reader{trees: map[object.ID]object.Tree{}}
	finish := func(err error) error { return err }
	reader.start = func() error {
		stdin, questions, err := os.Pipe()
		if err != nil {
			return err
		}
		started, used, ended := make(chan io.Reader), make(chan error, 1), make(chan error)
		go func() {
			// With --buffer git answers only after "flush", so neither side waits for the other to read.
			ended <- r.stream(ctx, call{args: []string{"cat-file", "--batch-command", "--buffer"}, stdin: stdin}, func(stdout io.Reader) error {
				started <- stdout
				return <-used
			})
		}()
		select {
		case stdout := <-started:
			reader.questions, reader.answers = questions, bufio.NewReaderSize(stdout, 64<<10)
		case err := <-ended:
			return errors.Join(err, stdin.Close(), questions.Close())
		}
		finish = func(err error) error {
			used <- errors.Join(err, questions.Close())
			return <-ended
		}
		return stdin.Close() // or asking a git that has died would block
	}
	err = errors.New("its user panicked") // which must still end git
	defer func() { err = finish(err) }()
	return use(reader)
}

// ask sends one command for each name. The caller reads all the answers.
func (r *Reader) ask(command string, names []object.ID) error {
	if len(names) == 0 {
		return nil
	}
	if r.answers == nil {
		if err := r.start(); err != nil {
			return err
		}
	}
	var lines strings.Builder
	for _, name := range names {
		lines.WriteString(command + " " + string(name) + "\n")
	}
	_, err := io.WriteString(r.questions, lines.String()+"flush\n")
	return err
}

// header reads the line that begins an answer.
func (r *Reader) header() (size int64, err error) {
	line, err := r.answers.ReadString('\n')
	if err != nil {
		return 0, fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return 0, unreadObject(line)
	}
	return strconv.ParseInt(fields[2], 10, 64)
}

// Sizes gives each object's size in bytes.
func (r *Reader) Sizes(ids []object.ID) (map[object.ID]int64, error) {
	if err := r.ask("info", ids); err != nil {
		return nil, err
	}
	sizes := make(map[object.ID]int64, len(ids))
	for _, id := range ids {
		size, err := r.header()
		if err != nil {
			return nil, err
		}
		sizes[id] = size
	}
	return sizes, nil
}

// Stream calls visit with the index and content of each object, in order, and holds none in
// memory. visit need not read to the end, and must not use the Reader.
func (r *Reader) Stream(ids []object.ID, visit func(i int, content *io.LimitedReader) error) error {
	if err := r.ask("contents", ids); err != nil {
		return err
	}
	for i := range ids {
		size, err := r.header()
		if err != nil {
			return err
		}
		content := io.LimitedReader{R: r.answers, N: size}
		if err := visit(i, &content); err != nil {
			return err
		}
		if _, err := r.answers.Discard(int(content.N) + len("\n")); err != nil {
			return fmt.Errorf("git cat-file: %w", err)
		}
	}
	return nil
}

// Heads is Stream with each object's first bytes, up to a limit.
func (r *Reader) Heads(ids []object.ID, limit int64, visit func(i int, head []byte) error) error {
	return r.Stream(ids, func(i int, content *io.LimitedReader) error {
		head := make([]byte, min(content.N, limit))
		if _, err := io.ReadFull(content, head); err != nil {
			return fmt.Errorf("git cat-file: %w", err)
		}
		return visit(i, head)
	})
}

// Head is Heads for one object.
func (r *Reader) Head(id object.ID, limit int64) (head []byte, err error) {
	err = r.Heads([]object.ID{id}, limit, func(_ int, read []byte) error {
		head = read
		return nil
	})
	return head, err
}

// Commit reads a commit.
func (r *Reader) Commit(id object.ID) (object.Commit, error) {
	raw, err := r.Head(id, maxCommit)
	if err != nil {
		return object.Commit{}, err
	}
	return object.ParseCommit(raw)
}

// FirstParents reads tip and the commits below it, newest first, and at most so many.
func (r *Reader) FirstParents(tip object.ID, most int) ([]object.Commit, error) {
	names := make([]object.ID, most)
	for i := range names {
		names[i] = tip + object.ID("~"+strconv.Itoa(i))
	}
	var commits []object.Commit
	err := r.Heads(names, maxCommit, func(_ int, raw []byte) error {
		commit, err := object.ParseCommit(raw)
		commits = append(commits, commit)
		return err
	})
	if err == nil || len(commits) == 0 || len(commits[len(commits)-1].Parents) > 0 {
		return commits, err
	}
	// Each name beyond the root is answered with one line, and Heads has failed on the first.
	for range most - len(commits) - 1 {
		if _, err := r.answers.ReadString('\n'); err != nil {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
	}
	return commits, nil
}

// Tree lists a folder. The empty id stands for a folder that is not there.
func (r *Reader) Tree(id object.ID) (object.Tree, error) {
	err := r.Expect([]object.ID{id})
	return r.trees[id], err
}

// Expect reads trees in one go, which is faster than asking Tree for each in turn.
func (r *Reader) Expect(trees []object.ID) error {
	trees = slices.DeleteFunc(slices.Clone(trees), func(id object.ID) bool { _, known := r.trees[id]; return known || id == "" })
	return r.Heads(trees, math.MaxInt64, func(i int, raw []byte) error {
		tree, err := object.ParseTree(trees[i], string(raw))
		if r.cached+len(tree) > maxCachedEntries {
			r.trees, r.cached = map[object.ID]object.Tree{}, 0
		}
		r.trees[trees[i]], r.cached = tree, r.cached+len(tree)
		return err
	})
}
