package store

import (
	"cmp"
	"context"

	"landbot/internal/life"
)

// Log appends events. One without a date is dated now.
func (tx *Tx) Log(ctx context.Context, events ...life.Event) error {
	for _, event := range events {
		if err := tx.log(ctx, event); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) log(ctx context.Context, event life.Event) error {
	event.At = cmp.Or(event.At, tx.Now).UTC()
	tx.logged = append(tx.logged, event)
	if err := tx.tallyEvent(ctx, event); err != nil {
		return err
	}
	return put(ctx, tx.db, event, "INSERT INTO events (repo, epic, at, kind, data) VALUES ($1, $2, $3, $4, $5)",
		event.Repo, event.Epic.Key(), millis(event.At), string(event.Kind))
}

// RepoEvents lists up to limit of a repository's events after an id, oldest first.
func (r Reader) RepoEvents(ctx context.Context, repo string, after int64, limit int) ([]life.Event, error) {
	return list[life.Event](ctx, r.db, "SELECT repo, id, data FROM events WHERE repo = $1 AND id > $2 ORDER BY id LIMIT $3", repo, after, limit)
}
