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

// Detail is one epic, with its recent history.
type Detail struct {
	Epic
	Needs    []Need
	Requests []life.Request // newest first
	Events   []life.Event   // newest first
}

// LoadEpic reads one epic of a served repository.
func LoadEpic(ctx context.Context, db store.Reader, repo Repo, id protocol.EpicID, now time.Time) (detail Detail, found bool, err error) {
	epic, found, err := db.Epic(ctx, repo.Name, id)
	if err != nil || !found {
		return detail, false, err
	}
	stored, err := read(ctx, db, []Repo{repo}, now)
	if err != nil {
		return detail, false, err
	}
	stored.epics = []life.Epic{epic}
	repos := []RepoStatus{stored.repo(repo, now)}
	detail.Epic = stored.rows(repos)[0]
	// What holds the whole repository up holds up an epic that is on its way in.
	onItsWay := detail.State == Queued || detail.State == Testing
	detail.Needs = slices.DeleteFunc(stored.needs(repos), func(need Need) bool {
		return !need.Epic.Is(id) && (need.Epic != "" || !onItsWay)
	})
	if detail.Requests, err = db.LatestEpicRequests(ctx, repo.Name, id, maxRequests); err != nil {
		return detail, false, err
	}
	detail.Events, err = db.LatestEpicEvents(ctx, repo.Name, id, MaxEvents)
	return detail, true, err
}
