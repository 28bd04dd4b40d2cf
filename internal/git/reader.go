package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// maxCachedEntries bounds the memory that a Reader's trees take, to about 25 MiB.
const maxCachedEntries = 250_000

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
	reader, finish := &Reader{trees: map[object.ID]object.Tree{}}, func(err error) error { return err }
	reader.start = func() error {
		stdin, questions, err := os.Pipe()
		if err != nil {
			return err
		}
		answers, stdout := io.Pipe()
		ended := make(chan error, 1)
		go func() {
			// With --buffer git answers only after "flush", so neither side waits for the other to read.
			err := r.stream(ctx, call{args: []string{"cat-file", "--batch-command", "--buffer"}, stdin: stdin}, func(from io.Reader) error {
				_, err := io.Copy(stdout, from)
				return err
			})
			_, _ = stdin.Close(), stdout.CloseWithError(err)
			ended <- err
		}()
		reader.questions, reader.answers = questions, bufio.NewReaderSize(answers, 64<<10)
		finish = func(err error) error {
			_, _ = questions.Close(), answers.Close()
			return errors.Join(err, <-ended)
		}
		return nil
	}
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
func (r *Reader) header() (id object.ID, size int64, err error) {
	line, err := r.answers.ReadString('\n')
	if err != nil {
		return "", 0, fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return "", 0, unreadObject(line)
	}
	size, err = strconv.ParseInt(fields[2], 10, 64)
	return object.ID(fields[0]), size, err
}

// Sizes gives each object's size in bytes.
func (r *Reader) Sizes(ids []object.ID) (map[object.ID]int64, error) {
	if err := r.ask("info", ids); err != nil {
		return nil, err
	}
	sizes := make(map[object.ID]int64, len(ids))
	for range ids {
		id, size, err := r.header()
		if err != nil {
			return nil, err
		}
		sizes[id] = size
	}
	return sizes, nil
}

// Stream calls visit with the index and content of each object, in order, and holds none in
// memory. visit need not read to the end, and must not use the Reader.
func (r *Reader) Stream(ids []object.ID, visit func(i int, content io.Reader) error) error {
	if err := r.ask("contents", ids); err != nil {
		return err
	}
	for i := range ids {
		_, size, err := r.header()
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

// Head reads the first bytes of an object, up to a limit.
func (r *Reader) Head(id object.ID, limit int64) (head []byte, err error) {
	err = r.Stream([]object.ID{id}, func(_ int, content io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(content, limit))
		return err
	})
	return head, err
}

// Commit reads a commit. A message of many megabytes is cut short.
func (r *Reader) Commit(id object.ID) (object.Commit, error) {
	raw, err := r.Head(id, maxLookup)
	if err != nil {
		return object.Commit{}, err
	}
	return object.ParseCommit(raw)
}

// Tree lists a folder. The empty id stands for a folder that is not there.
func (r *Reader) Tree(id object.ID) (object.Tree, error) {
	tree, known := r.trees[id]
	if known || id == "" {
		return tree, nil
	}
	raw, err := r.Head(id, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	if tree, err = object.ParseTree(id, string(raw)); err != nil {
		return nil, err
	}
	if r.cached+len(tree) > maxCachedEntries {
		r.trees, r.cached = map[object.ID]object.Tree{}, 0
	}
	r.trees[id], r.cached = tree, r.cached+len(tree)
	return tree, nil
}
