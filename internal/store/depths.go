package store

import (
	"context"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

// Depth is how many of a repository's open requests are in one state.
type Depth struct {
	Repo  string
	State life.State
	Count int64
}

func (d *Depth) place(repo string, count int64) { d.Repo, d.Count = repo, count }

// Depths counts the open requests of every repository.
func (r Reader) Depths(ctx context.Context) ([]Depth, error) {
	return list[Depth](ctx, r.db, `SELECT repo, COUNT(*), '{"State":"' || state || '"}' FROM requests WHERE open = 1 GROUP BY repo, state`)
}

// OpenRequestsOfEpic lists the open requests under an epic's id, in every repository.
func (r Reader) OpenRequestsOfEpic(ctx context.Context, epic protocol.EpicID) ([]life.Request, error) {
	return list[life.Request](ctx, r.db, "SELECT repo, id, data FROM requests WHERE open = 1 AND epic = $1 ORDER BY repo, id", epic.Key())
}
