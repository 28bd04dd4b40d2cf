package store

import (
	"context"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

// Epic reads one epic.
func (r Reader) Epic(ctx context.Context, repo string, id protocol.EpicID) (life.Epic, bool, error) {
	return one[life.Epic](ctx, r.db, "SELECT repo, 0, data FROM epics WHERE repo = $1 AND epic = $2", repo, id.Key())
}

// ActiveEpics lists the epics of which more is expected.
func (r Reader) ActiveEpics(ctx context.Context, repo string) ([]life.Epic, error) {
	return list[life.Epic](ctx, r.db, "SELECT repo, 0, data FROM epics WHERE repo = $1 AND active = 1 ORDER BY epic", repo)
}

// LandedEpics lists the epics whose last word is a landing, reverted or not.
func (r Reader) LandedEpics(ctx context.Context, repo string) ([]life.Epic, error) {
	return list[life.Epic](ctx, r.db, "SELECT repo, 0, data FROM epics WHERE repo = $1 AND state IN ('landed', 'reverted')", repo)
}

func (tx *Tx) saveEpic(ctx context.Context, repo string, epic life.Epic) error {
	return put(ctx, tx.db, epic, `INSERT INTO epics (repo, epic, state, active, changed_at, search, data) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (repo, epic) DO UPDATE SET state = excluded.state, active = excluded.active,
			changed_at = excluded.changed_at, search = excluded.search, data = excluded.data`,
		repo, epic.ID.Key(), string(epic.State), flag(epic.State.Active()), millis(epic.Changed), searchable(epic))
}
