// Package replica lets several landbots share one PostgreSQL. Each repository is worked on by the
// replica that holds its advisory lock. All that replicas know of each other hangs on their
// sessions, so a dead one leaves nothing behind.
//
// A lock saves work; it is no fence. Compare-and-swap keeps a branch right when two believe they
// hold it.
package replica

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"landbot/internal/logging"
)

const (
	// beat is how often a replica shows that it lives, and looks for repositories to take or give.
	beat = 500 * time.Millisecond
	// patience is how long it waits for PostgreSQL before it counts its locks as lost.
	patience = 2500 * time.Millisecond
	// lease is how long PostgreSQL keeps a silent replica's locks. It exceeds beat + patience, so
	// a replica that is cut off stops before another starts.
	lease = 3500 * time.Millisecond
)

// Peers is this process's place among the replicas. It outlives a reload of the config.
type Peers struct {
	url  string
	log  *zap.Logger
	busy func(context.Context) ([]string, error)

	poked    chan struct{} // the session has something to do
	arrived  chan struct{} // there is news
	rekeying chan rekey
	leave    func()

	mu       sync.Mutex
	keys     Keys
	wanted   map[string]bool // true once this replica has had its first chance to take it
	changed  bool            // the locks need a look before the next beat
	tenures  map[string]*tenure
	incoming News
	outgoing News
}

// tenure is one unbroken holding of a repository's lock.
type tenure struct {
	context.Context
	end   context.CancelFunc
	users int
}

// New prepares a replica. busy lists the repositories that it should give away last.
func New(postgresURL string, log *zap.Logger, busy func(context.Context) ([]string, error)) *Peers {
	return &Peers{
		url: postgresURL, log: log, busy: busy, leave: func() {},
		poked: make(chan struct{}, 1), arrived: make(chan struct{}, 1), rekeying: make(chan rekey, 1),
		tenures: map[string]*tenure{}, incoming: News{}, outgoing: News{},
	}
}

// Join enters the group, unless a live replica's keys clash with these. From then until Leave it
// reconnects by itself.
func (p *Peers) Join(ctx context.Context, keys Keys) error {
	p.keys = keys
	first, err := p.connect(ctx)
	// The other may have died with its machine, and then its session lasts until the lease ends.
	for deadline := time.Now().Add(lease + beat); errors.Is(err, ErrKeys) && time.Now().Before(deadline) && pause(ctx); {
		first, err = p.connect(ctx)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { p.stay(ctx, first) })
	p.leave = func() { cancel(); running.Wait() }
	return nil
}

// Leave frees every lock. Call it once nothing runs under them.
func (p *Peers) Leave() { p.leave() }

func (p *Peers) stay(ctx context.Context, s *session) {
	for {
		err := p.attend(ctx, s)
		p.loseAll()
		s.close()
		if ctx.Err() != nil {
			return
		}
		logging.Error(p.log, "lost the database session, and with it every repository", logging.Tag(logging.CodeStore, err))
		for s = nil; s == nil; {
			if !pause(ctx) {
				return
			}
			before := err
			if s, err = p.connect(ctx); err != nil && err.Error() != before.Error() {
				logging.Error(p.log, "rejoin the replicas", logging.Tag(logging.CodeStore, err))
			}
		}
		p.log.Info("rejoined the replicas")
	}
}

func (p *Peers) connect(ctx context.Context) (*session, error) {
	s, err := dial(ctx, p.url, p.receive)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	keys := p.keys
	p.mu.Unlock()
	if err := s.enter(ctx, keys); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// attend keeps a session until it fails or ctx ends.
func (p *Peers) attend(ctx context.Context, s *session) error {
	for due := time.Now(); ; {
		p.mu.Lock()
		changed := p.changed
		p.changed = false
		p.mu.Unlock()
		if changed || !time.Now().Before(due) {
			due = time.Now().Add(beat)
			if err := p.balance(ctx, s); err != nil {
				return err
			}
		}
		select {
		case asked := <-p.rekeying:
			if err := p.answer(ctx, s, asked); err != nil {
				return err
			}
		default:
		}
		if err := p.send(ctx, s); err != nil {
			return err
		}
		if err := s.idle(ctx, due, p.poked); err != nil {
			return err
		}
	}
}

func (p *Peers) loseAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, held := range p.tenures {
		held.end()
	}
	clear(p.tenures)
}

// Want names the repositories that this replica can serve. While the list is not complete, as just
// after a reload, those that were named before stay wanted.
func (p *Peers) Want(repos []string, complete bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wanted := map[string]bool{}
	if !complete {
		maps.Copy(wanted, p.wanted)
	}
	for _, repo := range repos {
		wanted[repo] = p.wanted[repo]
	}
	p.wanted, p.changed = wanted, true
	signal(p.poked)
}

// Hold begins work on a repository, if it is this replica's. The work must stop when until ends;
// the lock is not given away before done is called.
func (p *Peers) Hold(repo string) (until context.Context, done func(), owned bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	held := p.tenures[repo]
	if held == nil || held.Err() != nil {
		return nil, nil, false
	}
	held.users++
	return held.Context, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		held.users--
	}, true
}

// Owned lists the repositories that are this replica's now.
func (p *Peers) Owned() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var owned []string
	for repo, held := range p.tenures {
		if held.Err() == nil {
			owned = append(owned, repo)
		}
	}
	slices.Sort(owned)
	return owned
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(beat):
		return true
	}
}
