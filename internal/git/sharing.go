package git

import (
	"bytes"
	"io"
	"sync"

	"landbot/internal/git/object"
)

// shared is what the users of one repository have read so far.
type shared struct {
	mark     []byte
	mu       sync.Mutex
	unmarked map[object.ID]int64
}

// Sharing gives the same repository to several readers of the same files. Of each object that one
// takes from StreamObjects, another can learn its size and that it lacks a text, the mark.
// Nothing is forgotten, so it serves one job.
func (r *Repo) Sharing(mark string) *Repo {
	return &Repo{dir: r.dir, env: r.env, pool: r.pool, shared: &shared{mark: []byte(mark), unmarked: map[object.ID]int64{}}}
}

// Unmarked gives an object's size, if it has been streamed to its end and lacks the mark.
func (r *Repo) Unmarked(id object.ID) (size int64, known bool) {
	if r.shared == nil {
		return 0, false
	}
	r.shared.mu.Lock()
	defer r.shared.mu.Unlock()
	size, known = r.shared.unmarked[id]
	return size, known
}

// sifter looks for the mark in an object while someone else reads it.
type sifter struct {
	*shared
	content *io.LimitedReader
	id      object.ID
	size    int64
	tail    []byte // of what was read before, in case the mark spans two reads
	marked  bool
}

func (s *sifter) Read(buffer []byte) (int, error) {
	n, err := s.content.Read(buffer)
	read, reach := buffer[:n], len(s.mark)
	s.tail = append(s.tail, read[:min(n, reach)]...)
	s.marked = s.marked || bytes.Contains(s.tail, s.mark) || bytes.Contains(read, s.mark)
	if n > reach {
		s.tail = read
	}
	s.tail = bytes.Clone(s.tail[max(0, len(s.tail)-reach):])
	if s.content.N == 0 && !s.marked {
		s.mu.Lock()
		s.unmarked[s.id] = s.size
		s.mu.Unlock()
	}
	return n, err
}
