package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"landbot/internal/git/object"
)

// WriteCommit stores a raw commit object.
func (r *Repo) WriteCommit(ctx context.Context, raw []byte) (object.ID, error) {
	commit, err := object.ParseCommit(raw)
	if err != nil {
		return "", err
	}
	return r.write(ctx, "commit", raw, commit.Tree)
}

// write stores an object, in the format of another's id. In a mirror, whose layout is landbot's own,
// it writes the file itself: starting git for it would cost a hundred times as much.
func (r *Repo) write(ctx context.Context, kind string, raw []byte, like object.ID) (object.ID, error) {
	if r.pool == nil {
		out, err := r.run(ctx, call{args: []string{"hash-object", "-t", kind, "-w", "--stdin"}, stdin: bytes.NewReader(raw)})
		return object.ID(bytes.TrimSpace(out)), err
	}
	id, stored := object.Loose(kind, raw, like)
	folder := filepath.Join(r.dir, "objects", string(id[:2]))
	if err := os.Mkdir(folder, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	draft, err := os.CreateTemp(folder, "tmp_obj_") // the name under which git clears such files away
	if err != nil {
		return "", err
	}
	_, err = draft.Write(stored)
	err = errors.Join(err, draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), filepath.Join(folder, string(id[2:])))
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(draft.Name()))
	}
	r.pool.objects().put(id, newCached(id, kind, string(raw)))
	return id, nil
}

// ReadCommit reads one commit.
func (r *Repo) ReadCommit(ctx context.Context, id object.ID) (commit object.Commit, _ error) {
	err := r.WithReader(ctx, func(reader *Reader) (err error) {
		commit, err = reader.Commit(id)
		return err
	})
	return commit, err
}

// ReadObjects calls visit with the content of each object, in order, from one process.
func (r *Repo) ReadObjects(ctx context.Context, ids []object.ID, visit func(object.ID, []byte) error) error {
	return r.WithReader(ctx, func(reader *Reader) error {
		return reader.stream(ids, func(_ int, id object.ID) error {
			content, err := reader.read(math.MaxInt64)
			if err != nil {
				return err
			}
			return visit(id, content)
		})
	})
}

// Headers describes those of the objects that the repository has.
func (r *Repo) Headers(ctx context.Context, ids ...object.ID) (map[object.ID]Header, error) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id object.ID) bool { return id == "" })
	present := map[object.ID]Header{}
	return present, r.WithReader(ctx, func(reader *Reader) error {
		headers, err := reader.Headers(ids)
		for i, header := range headers {
			if header.Type != "" {
				present[ids[i]] = header
			}
		}
		return err
	})
}

// ObjectStream gives the content of objects one after another, holding none of them in memory.
type ObjectStream struct {
	reader *Reader
	shared *shared
}

// StreamObjects lets read take the objects, in order, from one process. It must take them all,
// or return an error.
func (r *Repo) StreamObjects(ctx context.Context, ids []object.ID, read func(*ObjectStream) error) error {
	return r.WithReader(ctx, func(reader *Reader) error {
		if err := reader.ask("contents", ids); err != nil {
			return err
		}
		if err := read(&ObjectStream{reader, r.shared}); err != nil {
			return err
		}
		return reader.skip()
	})
}

// Next moves on to the next object. Its reader is good until the next call.
func (s *ObjectStream) Next() (io.Reader, error) {
	id, err := s.reader.next()
	content := &s.reader.content
	if s.shared == nil {
		return content, err
	}
	return &sifter{shared: s.shared, content: content, id: id, size: content.N}, err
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
