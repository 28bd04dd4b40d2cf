package store

import (
	"context"
	"slices"

	"landbot/internal/git/object"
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

// LandedRequests lists the requests that have landed, reverted or not, oldest first. It reads the
// repository's whole history, so it is for rare events.
func (r Reader) LandedRequests(ctx context.Context, repo string) ([]life.Request, error) {
	return list[life.Request](ctx, r.db, selectRequests+"state IN ('landed', 'reverted') ORDER BY id", repo)
}

// RequestsNaming lists the requests that name a commit, as their sha or their merge. It searches
// the repository's whole history, so it is for rare events.
func (r Reader) RequestsNaming(ctx context.Context, repo string, commit object.ID) ([]life.Request, error) {
	named, err := list[life.Request](ctx, r.db, selectRequests+"data LIKE $2 ORDER BY id", repo, "%"+string(commit)+"%")
	return slices.DeleteFunc(named, func(request life.Request) bool { return request.SHA != commit && request.Merge != commit }), err
}

func (tx *Tx) saveRequest(ctx context.Context, r life.Request) error {
	return put(ctx, tx.db, r, `INSERT INTO requests (repo, key, number, epic, state, open, unanswered, unfiled, decided_at, data)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (repo, key) DO UPDATE SET state = excluded.state, open = excluded.open, unanswered = excluded.unanswered,
			unfiled = excluded.unfiled, decided_at = excluded.decided_at, data = excluded.data`,
		r.Repo, r.Key, r.Number, r.Epic.Key(), string(r.State), flag(r.State.Open()), flag(r.Unanswered), flag(r.Unfiled), millis(r.Decided))
}

// EditRequest changes what is noted about a request, such as its reply, in a transaction of its own.
// Its state is for Decide alone.
func (s *Store) EditRequest(ctx context.Context, repo, key string, edit func(*life.Request)) error {
	return s.Write(ctx, func(tx *Tx) error {
		request, found, err := tx.Request(ctx, repo, key)
		if err != nil || !found {
			return err
		}
		edit(&request)
		return tx.saveRequest(ctx, request)
	})
}
