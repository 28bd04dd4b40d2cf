package store

import (
	"context"

	"landbot/internal/checks"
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

// EditEpic changes an epic. One that is new starts as working.
func (tx *Tx) EditEpic(ctx context.Context, repo string, id protocol.EpicID, edit func(*life.Epic)) error {
	epic, found, err := tx.Epic(ctx, repo, id)
	if err != nil {
		return err
	}
	before := epic.State
	if !found {
		epic = life.Epic{Repo: repo, ID: id, State: life.EpicWorking}
	}
	edit(&epic)
	if epic.State != before {
		epic.Changed = tx.Now
	}
	return put(ctx, tx.db, epic, `INSERT INTO epics (repo, epic, state, active, changed_at, data) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (repo, epic) DO UPDATE SET state = excluded.state, active = excluded.active,
			changed_at = excluded.changed_at, data = excluded.data`,
		repo, id.Key(), string(epic.State), flag(epic.State.Active()), millis(epic.Changed))
}

// StopAfter stops a returned request's epic if that makes maxReturns in a row. Zero is no limit.
func (tx *Tx) StopAfter(ctx context.Context, maxReturns int, request life.Request) error {
	epic, _, err := tx.Epic(ctx, request.Repo, request.Epic)
	if err != nil || maxReturns == 0 || epic.Stopped || epic.Returns < maxReturns {
		return err
	}
	if err := tx.EditEpic(ctx, request.Repo, request.Epic, func(e *life.Epic) { e.Stopped = true }); err != nil {
		return err
	}
	return tx.Log(ctx, life.Event{
		Repo: request.Repo, Kind: life.EventStopped, Branch: request.Base, Epic: request.Epic, Request: request.Key, Number: request.Number,
		SHA: request.SHA, Checks: checks.Deciding(request.Findings), URL: request.PullURL, Message: checks.Stopped(epic.Returns).Message,
	})
}
