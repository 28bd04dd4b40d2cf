package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// WriteCommit stores a raw commit object.
func (r *Repo) WriteCommit(ctx context.Context, raw []byte) (object.ID, error) {
	out, err := r.run(ctx, call{args: []string{"hash-object", "-t", "commit", "-w", "--stdin"}, stdin: bytes.NewReader(raw)})
	return object.ID(bytes.TrimSpace(out)), err
}

// ReadCommit reads one commit.
func (r *Repo) ReadCommit(ctx context.Context, id object.ID) (object.Commit, error) {
	raw, err := r.run(ctx, call{args: []string{"cat-file", "commit", string(id)}})
	if err != nil {
		return object.Commit{}, err
	}
	return object.ParseCommit(raw)
}

// ReadObjects calls visit with the content of each object, in order, from one process.
func (r *Repo) ReadObjects(ctx context.Context, ids []object.ID, visit func(object.ID, []byte) error) error {
	if len(ids) == 0 {
		return nil
	}
	batch := call{args: []string{"cat-file", "--batch", "--buffer"}, stdin: idLines(ids)}
	return r.stream(ctx, batch, func(stdout io.Reader) error { return readBatch(stdout, visit) })
}

// readBatch parses the output of cat-file --batch.
func readBatch(stdout io.Reader, visit func(object.ID, []byte) error) error {
	reader := bufio.NewReaderSize(stdout, 64<<10)
	for {
		header, err := reader.ReadString('\n')
		if header == "" && errors.Is(err, io.EOF) {
			return nil
		}
		fields := strings.Fields(header)
		if len(fields) != 3 {
			return unreadObject(header)
		}
		size, err := strconv.Atoi(fields[2])
		if err != nil {
			return fmt.Errorf("git cat-file: %w", err)
		}
		content := make([]byte, size+1)
		if _, err := io.ReadFull(reader, content); err != nil {
			return fmt.Errorf("git cat-file: %w", err)
		}
		if err := visit(object.ID(fields[0]), content[:size]); err != nil {
			return err
		}
	}
}

// unreadObject is cat-file's line for an object that is missing or corrupt. Git exits 0 after it,
// but only an Error has a mirror inspected.
func unreadObject(header string) error {
	return &Error{Command: "cat-file", Stderr: strings.TrimSpace(header)}
}

func idLines(ids []object.ID) io.Reader {
	var lines bytes.Buffer
	for _, id := range ids {
		lines.WriteString(string(id) + "\n")
	}
	return &lines
}
