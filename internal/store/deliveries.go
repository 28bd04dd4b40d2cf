package store

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"landbot/internal/forge"
)

// Delivery is a webhook that was stored and answered, and awaits its repository's next pass.
type Delivery struct {
	ID   int64  `json:"-"`
	Repo string `json:"-"`
	forge.Event
}

func (d *Delivery) place(repo string, id int64) { d.Repo, d.ID = repo, id }

// inbox lets the webhooks that arrive during one commit share the next.
type inbox struct {
	mu      sync.Mutex
	filling *parcel
	commit  sync.Mutex
}

type parcel struct {
	deliveries []Delivery
	done       chan struct{}
	err        error
}

// Deliver stores a webhook durably.
func (s *Store) Deliver(ctx context.Context, repo string, event forge.Event) error {
	s.inbox.mu.Lock()
	first := s.inbox.filling == nil
	if first {
		s.inbox.filling = &parcel{done: make(chan struct{})}
	}
	p := s.inbox.filling
	p.deliveries = append(p.deliveries, Delivery{Repo: repo, Event: event})
	s.inbox.mu.Unlock()
	if first {
		s.commit(ctx, p)
	}
	<-p.done
	return p.err
}

func (s *Store) commit(ctx context.Context, p *parcel) {
	defer close(p.done)
	s.inbox.commit.Lock()
	defer s.inbox.commit.Unlock()
	s.inbox.mu.Lock()
	s.inbox.filling = nil
	s.inbox.mu.Unlock()
	// The parcel holds other senders' webhooks, so this sender's hanging up must not end it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	p.err = s.transact(ctx, inboxLock, func(tx *sql.Tx) error {
		for _, delivery := range p.deliveries {
			if err := put(ctx, tx, delivery, "INSERT INTO deliveries (repo, data) VALUES ($1, $2)", delivery.Repo); err != nil {
				return err
			}
		}
		return nil
	})
}

// Deliveries lists up to limit of a repository's waiting webhooks after an id, oldest first.
func (r Reader) Deliveries(ctx context.Context, repo string, after int64, limit int) ([]Delivery, error) {
	return list[Delivery](ctx, r.db, "SELECT repo, id, data FROM deliveries WHERE repo = $1 AND id > $2 ORDER BY id LIMIT $3", repo, after, limit)
}

// DropDeliveries forgets webhooks that have been dealt with.
func (tx *Tx) DropDeliveries(ctx context.Context, ids []int64) error {
	for _, id := range ids {
		if err := exec(ctx, tx.db, "DELETE FROM deliveries WHERE id = $1", id); err != nil {
			return err
		}
	}
	return nil
}
