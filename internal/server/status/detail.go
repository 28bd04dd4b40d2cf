package status

import (
	"context"
	"slices"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// How much of an epic's history a Detail holds.
const (
	MaxEvents   = 200
	maxRequests = 20
)

// Detail is one epic of one repository, with its recent history.
type Detail struct {
	Answers []Why
	Earlier []life.Request // those that no answer is about, newest first
	Events  []life.Event   // newest first
	Lines   []life.Line
}

// LoadEpic reads one epic of a served repository.
func LoadEpic(ctx context.Context, db store.Reader, repo Repo, id protocol.EpicID, now time.Time) (Detail, error) {
	explanation, err := Explain(ctx, db, []Repo{repo}, id, now)
	if err != nil {
		return Detail{}, err
	}
	detail, r := Detail{Answers: explanation.Answers}, &reading{}
	keep(r, &detail.Earlier)(db.LatestEpicRequests(ctx, repo.Name, id, maxRequests))
	keep(r, &detail.Events)(db.LatestEpicEvents(ctx, repo.Name, id, MaxEvents))
	keep(r, &detail.Lines)(db.Lines(ctx, repo.Name, id))
	detail.Earlier = slices.DeleteFunc(detail.Earlier, func(request life.Request) bool {
		return slices.ContainsFunc(detail.Answers, func(why Why) bool { return why.Request != nil && why.Request.Key == request.Key })
	})
	return detail, r.err
}
