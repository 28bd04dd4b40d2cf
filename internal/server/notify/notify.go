// Package notify tells the config's sinks of each change of state. It follows the event log, apart
// from everything that lands, so no sink can hold a landing or another sink up.
package notify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"go.uber.org/zap"

	"landbot/internal/config"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/store"
)

const (
	tries = 5
	// staleAfter bounds the backlog of a sink that was down, or out of the config, for long.
	staleAfter = time.Hour
	page       = 200
)

// pace is how long a sink is given. Tests are in more of a hurry.
type pace struct{ look, timeout, firstRetry, grace time.Duration }

var usualPace = pace{look: 500 * time.Millisecond, timeout: 10 * time.Second, firstRetry: time.Second, grace: time.Second}

// cursor is how far a sink has been through the log.
type cursor struct {
	Started bool  `json:"started"`
	After   int64 `json:"after"`
}

// Notifier serves the sinks of one config.
type Notifier struct{ sinks []*sink }

type sink struct {
	config.Sink
	pace
	dir      string
	cursor   store.Memo[cursor]
	store    *store.Store
	log      *zap.Logger
	redactor *logging.Redactor
	down     bool // it has had its warning
	blind    bool // so has the database
}

// New starts each sink that is new at the end of the log.
func New(ctx context.Context, cfg *config.Config, db *store.Store, log *zap.Logger, redactor *logging.Redactor) (*Notifier, error) {
	n := &Notifier{}
	for i, target := range cfg.Notify {
		// Named by what it is, so that it keeps its place when the list is reordered.
		digest := sha256.Sum256([]byte(string(target.URL) + "\x00" + target.Command))
		s := &sink{
			Sink: target, pace: usualPace, dir: filepath.Dir(cfg.Path), cursor: store.Memo[cursor](fmt.Sprintf("notify:%x", digest[:8])),
			store: db, log: log.With(zap.String("sink", fmt.Sprintf("notify[%d]", i))), redactor: redactor,
		}
		if err := s.start(ctx); err != nil {
			return nil, err
		}
		n.sinks = append(n.sinks, s)
	}
	return n, nil
}

func (s *sink) start(ctx context.Context) error {
	return s.store.Write(ctx, func(tx *store.Tx) error {
		at, err := s.cursor.Load(ctx, tx.Reader, "")
		if err != nil || at.Started {
			return err
		}
		end, err := tx.FeedEnd(ctx)
		if err != nil {
			return err
		}
		return s.cursor.Put(ctx, tx, "", cursor{Started: true, After: end})
	})
}

// Run notifies until ctx ends.
func (n *Notifier) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, s := range n.sinks {
		running.Go(func() { s.follow(ctx) })
	}
	running.Wait()
}

func (s *sink) follow(ctx context.Context) {
	for ctx.Err() == nil {
		more, err := s.step(ctx)
		if !s.blind {
			logging.Error(s.log, "follow the event log", logging.Tag(logging.CodeStore, err))
		}
		s.blind = err != nil
		if s.blind || !more {
			sleep(ctx, s.look)
		}
	}
}

// step claims the next event and delivers it. Of several replicas, only one wins the claim.
func (s *sink) step(ctx context.Context) (more bool, err error) {
	at, err := s.cursor.Load(ctx, s.store.Reader, "")
	if err != nil {
		return false, err
	}
	events, err := s.store.Feed(ctx, store.FeedFilter{After: at.After, Limit: page})
	if err != nil || len(events) == 0 {
		return false, err
	}
	var next life.Event
	due := false
	for _, next = range events {
		due = s.isNews(next)
		if due {
			break
		}
	}
	// A claim is seen through even at shutdown: one of unknown fate could lose its event.
	lasting, cancel := withGrace(ctx, s.grace)
	defer cancel()
	if claimed, err := s.move(lasting, at.After, next.ID); err != nil || !claimed || !due {
		return true, err
	}
	if s.deliver(ctx, lasting, next) {
		return true, nil
	}
	handBack, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.timeout)
	defer cancel()
	_, err = s.move(handBack, next.ID, at.After)
	return false, err
}

// isNews is false for the runs of a gate, which change no state, and for what happened long ago.
func (s *sink) isNews(event life.Event) bool {
	return event.Kind != life.EventGateRun && s.store.Now().Sub(event.At) < staleAfter
}

// move is a compare-and-swap of the cursor.
func (s *sink) move(ctx context.Context, from, to int64) (moved bool, err error) {
	err = s.store.Write(ctx, func(tx *store.Tx) error {
		at, err := s.cursor.Load(ctx, tx.Reader, "")
		moved = at.After == from
		if err != nil || !moved {
			return err
		}
		return s.cursor.Put(ctx, tx, "", cursor{Started: true, After: to})
	})
	return moved, err
}

// deliver tries a bounded number of times, each under lasting. It reports false if the end of ctx cut that short.
func (s *sink) deliver(ctx, lasting context.Context, event life.Event) (settled bool) {
	body, _ := json.Marshal(messageOf(event, s.redactor)) // plain data cannot fail to encode
	for try := range tries {
		if try > 0 && !sleep(ctx, s.firstRetry<<(try-1)) {
			return false
		}
		err := s.send(lasting, append(body, '\n'))
		if err != nil && ctx.Err() != nil {
			return false
		}
		s.note(err)
		if err == nil || errors.Is(err, errRejected) {
			break
		}
	}
	return true
}

func (s *sink) send(ctx context.Context, body []byte) (err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	if s.Command != "" {
		err = pipe(ctx, s.Command, s.dir, body)
	} else {
		err = post(ctx, string(s.URL), body)
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("it takes longer than %s", s.timeout)
	}
	return err
}

// note logs only when a sink goes down, and when it is back.
func (s *sink) note(err error) {
	switch {
	case err != nil && !s.down:
		s.log.Warn("a sink takes no notifications; landings go on", zap.String("code", string(logging.CodeNotify)), zap.String("error", err.Error()))
	case err == nil && s.down:
		s.log.Info("a sink takes notifications again")
	}
	s.down = err != nil
}

// withGrace gives a context that ends a while after ctx does.
func withGrace(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return lasting, func() { forget(); cancel() }
}

func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
