package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a mirror keeps its idle processes, and what they have read. It spans the gaps
// within a pass, and leaves nothing behind in a server that is idle.
const linger = 2 * time.Second

// session is one cat-file process, which answers any number of questions.
type session struct {
	questions io.WriteCloser
	answers   *bufio.Reader
	stop      context.CancelFunc
	wait      func() error // for its end, with what git said
}

func (r *Repo) startSession() (*session, error) {
	ctx, stop := context.WithCancel(context.Background())
	// With --buffer git answers only after "flush", so neither side waits for the other to read.
	cmd := r.command(ctx, call{args: []string{"cat-file", "--batch-command", "--buffer"}})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	questions, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	err := cmp.Or(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	s := &session{questions: questions, answers: bufio.NewReaderSize(answers, 64<<10)}
	s.stop = func() {
		stop()
		_, _ = questions.Close(), answers.Close() // a child of git's may hold their other ends
	}
	s.wait = sync.OnceValue(func() error {
		exit, exited := errors.AsType[*exec.ExitError](cmd.Wait())
		if exited && exit.ExitCode() > 0 {
			return &Error{Command: "cat-file", ExitCode: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
		}
		return nil
	})
	return s, nil
}

// end stops the process, and returns git's error if it had failed by itself.
func (s *session) end() error {
	s.stop()
	return s.wait()
}

// pool keeps a repository's sessions between uses, with the objects that they have read. A nil
// pool keeps nothing. It is safe for concurrent use.
type pool struct {
	mu      sync.Mutex
	idle    []*session
	cache   *objectCache
	expiry  *time.Timer
	running atomic.Int32 // the repository's other git commands
}

// busy notes that a git command runs, until done is called.
func (p *pool) busy() (done func()) {
	if p == nil {
		return func() {}
	}
	p.running.Add(1)
	return func() { p.running.Add(-1) }
}

func (p *pool) objects() *objectCache {
	if p == nil {
		return &objectCache{}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cache == nil {
		p.cache, p.expiry = &objectCache{}, time.AfterFunc(linger, p.empty)
	}
	p.expiry.Reset(linger)
	return p.cache
}

// take returns an idle session, or nil.
func (p *pool) take() *session {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return last
}

// put takes back a session that has no answer left to read.
func (p *pool) put(s *session) {
	if p == nil {
		_ = s.end() // all that was asked has been answered
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, s)
	p.expiry.Reset(linger)
}

// empty waits while a command runs. On a loaded machine one can outlast the linger, and starting
// the sessions again would add to the load.
func (p *pool) empty() {
	p.mu.Lock()
	if p.running.Load() > 0 {
		p.expiry.Reset(linger)
		p.mu.Unlock()
		return
	}
	idle := p.idle
	p.idle, p.cache = nil, nil
	p.mu.Unlock()
	for _, s := range idle {
		_ = s.end()
	}
}
