package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// Reader answers any number of questions about objects from one process, which it needs only for
// the first that it cannot answer from memory. It is not safe for concurrent use, and of no use after an error.
type Reader struct {
	ctx     context.Context
	repo    *Repo
	cache   *objectCache
	session *session
	unwatch func() bool // ends the tie between ctx and the session
	pending int         // answers that are not read to their end
	content io.LimitedReader
}

// WithReader gives use a Reader, which is good until use returns.
func (r *Repo) WithReader(ctx context.Context, use func(*Reader) error) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, deadline, errOverdue)
	defer cancel()
	reader := &Reader{ctx: ctx, repo: r, cache: r.pool.objects()}
	err = errors.New("its user panicked") // which must still end git
	defer func() { err = reader.finish(err) }()
	return use(reader)
}

var errOverdue = fmt.Errorf("it did not end within %s", deadline)

func (r *Reader) finish(err error) error {
	if r.session == nil {
		return err
	}
	if r.unwatch() && err == nil && r.pending == 0 {
		r.repo.pool.put(r.session)
		return nil
	}
	failed := r.session.end()
	if r.ctx.Err() != nil {
		return fmt.Errorf("git cat-file: %w", context.Cause(r.ctx))
	}
	return cmp.Or(failed, err)
}

// ask sends one command for each name. The caller reads all the answers.
func (r *Reader) ask(command string, names []object.ID) (err error) {
	if len(names) == 0 {
		return nil
	}
	var lines strings.Builder
	for _, name := range names {
		if name == "" || strings.ContainsAny(string(name), "\n\r\x00") {
			return unreadObject(fmt.Sprintf("%.100q names no object", name))
		}
		lines.WriteString(command + " " + string(name) + "\n")
	}
	if r.session == nil {
		if err := r.connect(); err != nil {
			return err
		}
	}
	r.pending += len(names)
	_, err = io.WriteString(r.session.questions, lines.String()+"flush\n")
	return r.broken(err)
}

func (r *Reader) connect() (err error) {
	if r.ctx.Err() != nil {
		return fmt.Errorf("git cat-file: %w", context.Cause(r.ctx))
	}
	r.session = r.repo.pool.take()
	if r.session == nil {
		r.session, err = r.repo.startSession()
	}
	if err == nil {
		r.unwatch = context.AfterFunc(r.ctx, r.session.stop)
	}
	return err
}

// broken explains a pipe that failed. Git is gone then, or about to be, and may have said why.
func (r *Reader) broken(err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(r.session.wait(), fmt.Errorf("git cat-file: %w", err))
}

// Header is an object's type and size.
type Header struct {
	Type string
	Size int
}

// header reads the line that begins an answer. For an object that is missing, id is that whole line.
func (r *Reader) header() (id object.ID, _ Header, err error) {
	line, err := r.session.answers.ReadString('\n')
	fields := strings.Fields(line)
	if err != nil || len(fields) != 3 {
		return object.ID(line), Header{}, r.broken(err)
	}
	size, err := strconv.Atoi(fields[2])
	return object.ID(fields[0]), Header{Type: fields[1], Size: size}, err
}

// Headers describes each object, in order. One that the repository lacks has no type.
func (r *Reader) Headers(ids []object.ID) ([]Header, error) {
	err := r.ask("info", ids)
	headers := make([]Header, len(ids))
	for i := 0; err == nil && i < len(ids); i++ {
		_, headers[i], err = r.header()
		r.pending--
	}
	return headers, err
}

// Sizes gives each object's size in bytes.
func (r *Reader) Sizes(ids []object.ID) (map[object.ID]int64, error) {
	headers, err := r.Headers(ids)
	if err != nil {
		return nil, err
	}
	sizes := make(map[object.ID]int64, len(ids))
	for i, header := range headers {
		if header.Type == "" {
			return nil, unreadObject(string(ids[i]) + " missing")
		}
		sizes[ids[i]] = int64(header.Size)
	}
	return sizes, nil
}

// next moves on to the next answer to "contents", and leaves its content in r.content.
func (r *Reader) next() (object.ID, error) {
	if err := r.skip(); err != nil {
		return "", err
	}
	id, header, err := r.header()
	if err != nil || header.Type == "" {
		return "", cmp.Or(err, unreadObject(string(id)))
	}
	r.content = io.LimitedReader{R: r.session.answers, N: int64(header.Size)}
	return id, nil
}

// skip passes over what is left of the current content.
func (r *Reader) skip() error {
	if r.content.R == nil {
		return nil
	}
	_, err := r.session.answers.Discard(int(r.content.N) + len("\n"))
	r.content, r.pending = io.LimitedReader{}, r.pending-1
	return r.broken(err)
}

// Stream calls visit with the index and content of each object, in order, and holds none in
// memory. visit need not read to the end, and must not use the Reader.
func (r *Reader) Stream(ids []object.ID, visit func(i int, content *io.LimitedReader) error) error {
	return r.stream(ids, func(i int, _ object.ID) error { return visit(i, &r.content) })
}

func (r *Reader) stream(names []object.ID, visit func(i int, id object.ID) error) error {
	if err := r.ask("contents", names); err != nil {
		return err
	}
	for i := range names {
		id, err := r.next()
		if err == nil {
			err = visit(i, id)
		}
		if err != nil {
			return err
		}
	}
	return r.skip()
}

// read takes the first bytes of the current content, up to a limit.
func (r *Reader) read(limit int64) ([]byte, error) {
	head := make([]byte, min(r.content.N, limit))
	_, err := io.ReadFull(&r.content, head)
	return head, r.broken(err)
}

// Heads is Stream with each object's first bytes, up to a limit.
func (r *Reader) Heads(ids []object.ID, limit int64, visit func(i int, head []byte) error) error {
	return r.stream(ids, func(i int, _ object.ID) error {
		head, err := r.read(limit)
		if err != nil {
			return err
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
