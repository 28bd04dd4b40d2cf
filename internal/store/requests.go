package store

import (
	"context"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

const selectRequests = "SELECT repo, id, data FROM requests WHERE repo = $1 AND "

// Request reads one request.
func (r Reader) Request(ctx context.Context, repo, key string) (life.Request, bool, error) {
	return one[life.Request](ctx, r.db, selectRequests+"key = $2", repo, key)
}

// OpenRequests lists the requests that have no outcome yet, oldest first.
func (r Reader) OpenRequests(ctx context.Context, repo string) ([]life.Request, error) {
	return list[life.Request](ctx, r.db, selectRequests+"open = 1 ORDER BY id", repo)
}

// UnansweredRequests lists the requests that the forge is behind on, oldest first.
func (r Reader) UnansweredRequests(ctx context.Context, repo string) ([]life.Request, error) {
	return list[life.Request](ctx, r.db, selectRequests+"unanswered = 1 ORDER BY id", repo)
}

// UnfiledRequests lists the landings that await the desk, oldest first.
func (r Reader) UnfiledRequests(ctx context.Context, repo string) ([]life.Request, error) {
	return list[life.Request](ctx, r.db, selectRequests+"unfiled = 1 ORDER BY id", repo)
}

// PullRequests lists the requests on one pull request, oldest first.
func (r Reader) PullRequests(ctx context.Context, repo string, number int) ([]life.Request, error) {
	return list[life.Request](ctx, r.db, selectRequests+"number = $2 ORDER BY id", repo, number)
}

// EpicRequests lists an epic's requests, oldest first.
func (r Reader) EpicRequests(ctx context.Context, repo string, epic protocol.EpicID) ([]life.Request, error) {
	return list[life.Request](ctx, r.db, selectRequests+"epic = $2 ORDER BY id", repo, epic.Key())
}

// SaveRequest stores a request as it is.
func (tx *Tx) SaveRequest(ctx context.Context, r life.Request) error {
	return put(ctx, tx.db, r, `INSERT INTO requests (repo, key, number, epic, state, open, unanswered, unfiled, decided_at, data)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (repo, key) DO UPDATE SET state = excluded.state, open = excluded.open, unanswered = excluded.unanswered,
			unfiled = excluded.unfiled, decided_at = excluded.decided_at, data = excluded.data`,
		r.Repo, r.Key, r.Number, r.Epic.Key(), string(r.State), flag(r.State.Open()), flag(r.Unanswered), flag(r.Unfiled), millis(r.Decided))
}

// EditRequest changes a request as it stands now, in a transaction of its own.
func (s *Store) EditRequest(ctx context.Context, repo, key string, edit func(*life.Request)) error {
	return s.Write(ctx, func(tx *Tx) error {
		request, found, err := tx.Request(ctx, repo, key)
		if err != nil || !found {
			return err
		}
		edit(&request)
		return tx.SaveRequest(ctx, request)
	})
}

// Move gives a request its new state and findings and stores it. If either differs from what it
// had, the reply is due again, the log gets an event, and the epic follows.
func (tx *Tx) Move(ctx context.Context, r *life.Request, state life.State, findings []checks.Finding) error {
	sameChecks := r.State == state && slices.Equal(checks.Deciding(r.Findings), checks.Deciding(findings))
	if r.State != state || !slices.Equal(r.Findings, findings) {
		r.State, r.Findings = state, findings
		r.Touch()
	}
	r.Unanswered = r.Unanswered && state != life.New
	switch {
	case state.Open():
		r.Decided = time.Time{}
	case r.Decided.IsZero():
		r.Decided = tx.Now
	}
	if err := tx.SaveRequest(ctx, *r); err != nil || sameChecks || !r.Heeded {
		return err
	}
	if err := tx.Log(ctx, life.RequestEvent(*r)); err != nil {
		return err
	}
	return tx.EditEpic(ctx, r.Repo, r.Epic, func(epic *life.Epic) { epic.Follow(*r) })
}

// Withdraw ends an open request, saying why.
func (tx *Tx) Withdraw(ctx context.Context, r *life.Request, why string) error {
	r.Note = why
	return tx.Move(ctx, r, life.Withdrawn, nil)
}
