package store

import (
	"cmp"
	"context"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/report"
)

// EpicState is where an epic stands.
type EpicState string

// The states of an epic. They are stored, so their values never change.
const (
	EpicWorking   EpicState = "working"
	EpicBlocked   EpicState = "blocked"
	EpicPaused    EpicState = "paused"
	EpicWaiting   EpicState = "waiting"
	EpicQueued    EpicState = "queued"
	EpicReturned  EpicState = "returned"
	EpicReverted  EpicState = "reverted"
	EpicLanded    EpicState = "landed"
	EpicPassed    EpicState = "passed" // in observe mode
	EpicCancelled EpicState = "cancelled"
)

// Active reports whether more is expected of the epic.
func (s EpicState) Active() bool { return s != EpicLanded && s != EpicPassed && s != EpicCancelled }

// Epic sums up one epic. It changes in the transactions that change its requests and lines.
type Epic struct {
	Repo    string          `json:"-"`
	ID      protocol.EpicID `json:"id"`
	State   EpicState       `json:"state"`
	Changed time.Time       `json:"changed"` // when it entered State

	Thread  int    `json:"thread,omitempty"` // the issue or pull request on which it was last spoken of
	Number  int    `json:"number,omitempty"` // its pull request
	PullURL string `json:"pull_url,omitempty"`
	Title   string `json:"title,omitempty"`
	Worker  string `json:"worker,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Session string `json:"session,omitempty"`

	Request string      `json:"request,omitempty"` // the key of its newest READY
	SHA     object.ID   `json:"sha,omitempty"`
	Checks  []checks.ID `json:"checks,omitempty"` // behind waiting or returned
	Reason  string      `json:"reason,omitempty"` // of blocked; a worker's text
	Returns int         `json:"returns,omitempty"`
	Stopped bool        `json:"stopped,omitempty"` // after max_returns

	Head      object.ID           `json:"head,omitempty"`
	HeadMoved time.Time           `json:"head_moved,omitzero"`
	Questions []protocol.Question `json:"questions,omitempty"` // in the handoff at Head; kept only for a desk
}

func (e *Epic) place(repo string, _ int64) { e.Repo = repo }

var epicStates = map[report.State]EpicState{
	report.New: EpicQueued, report.Queued: EpicQueued, report.Waiting: EpicWaiting, report.Refused: EpicReturned,
	report.Withdrawn: EpicWorking, report.Landed: EpicLanded, report.Reverted: EpicReverted, report.Passed: EpicPassed,
}

// follow takes a request's new state over.
func (e *Epic) follow(r Request) {
	if r.State == report.Withdrawn && e.Request != r.Key {
		return // an older READY that gave way
	}
	e.State, e.Request, e.SHA, e.Checks, e.Reason = epicStates[r.State], r.Key, r.SHA, checks.Deciding(r.Findings), ""
	e.Thread, e.Number, e.PullURL = r.Number, r.Number, r.PullURL
	e.Title, e.Worker = cmp.Or(r.Title, e.Title), cmp.Or(r.Author, e.Worker)
	if r.Handoff != nil {
		e.Session = r.Handoff.Session
	}
	switch {
	case r.State == report.Refused, r.State == report.Reverted:
		e.Returns++
	case r.State == report.Landed, r.State == report.New && r.Leads:
		e.Returns, e.Stopped = 0, false
	}
}

// Epic reads one epic.
func (r Reader) Epic(ctx context.Context, repo string, id protocol.EpicID) (Epic, bool, error) {
	return one[Epic](ctx, r.db, "SELECT repo, 0, data FROM epics WHERE repo = $1 AND epic = $2", repo, id.Key())
}

// ActiveEpics lists the epics of which more is expected.
func (r Reader) ActiveEpics(ctx context.Context, repo string) ([]Epic, error) {
	return list[Epic](ctx, r.db, "SELECT repo, 0, data FROM epics WHERE repo = $1 AND active = 1 ORDER BY epic", repo)
}

// EditEpic changes an epic. One that is new starts as working.
func (tx *Tx) EditEpic(ctx context.Context, repo string, id protocol.EpicID, edit func(*Epic)) error {
	epic, found, err := tx.Epic(ctx, repo, id)
	if err != nil {
		return err
	}
	before := epic.State
	if !found {
		epic = Epic{Repo: repo, ID: id, State: EpicWorking}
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
func (tx *Tx) StopAfter(ctx context.Context, maxReturns int, request Request) error {
	epic, _, err := tx.Epic(ctx, request.Repo, request.Epic)
	if err != nil || maxReturns == 0 || epic.Stopped || epic.Returns < maxReturns {
		return err
	}
	if err := tx.EditEpic(ctx, request.Repo, request.Epic, func(e *Epic) { e.Stopped = true }); err != nil {
		return err
	}
	return tx.Log(ctx, Event{
		Repo: request.Repo, Kind: EventStopped, Branch: request.Base, Epic: request.Epic, Request: request.Key, Number: request.Number,
		SHA: request.SHA, Checks: checks.Deciding(request.Findings), URL: request.PullURL, Message: checks.Stopped(epic.Returns).Message,
	})
}
