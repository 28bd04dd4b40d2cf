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

// EventKind says what happened.
type EventKind string

// The kinds of event. They are stored and published, so their values never change.
const (
	EventReady     EventKind = "ready"
	EventQueued    EventKind = "queued"
	EventWaiting   EventKind = "waiting"
	EventRefused   EventKind = "refused"
	EventWithdrawn EventKind = "withdrawn"
	EventLanded    EventKind = "landed"
	EventReverted  EventKind = "reverted"
	EventPassed    EventKind = "passed"

	EventBriefed   EventKind = "briefed"
	EventGranted   EventKind = "granted"
	EventApproved  EventKind = "approved"
	EventBlocked   EventKind = "blocked"
	EventPaused    EventKind = "paused"
	EventCancelled EventKind = "cancelled"
	EventStopped   EventKind = "stopped" // max_returns was reached

	EventGateRun       EventKind = "gate-run" // a run ended; Result says how
	EventMainRed       EventKind = "main-red"
	EventMainSilent    EventKind = "main-silent" // the branch's CI gave no verdict on a push
	EventUnrecorded    EventKind = "unrecorded"  // a commit or protected tag has no record, or history was rewritten
	EventRevertBlocked EventKind = "revert-blocked"
	EventRepoPaused    EventKind = "repo-paused"
	EventRepoResumed   EventKind = "repo-resumed"
)

// Event is one entry of the append-only log.
type Event struct {
	ID      int64           `json:"id,omitempty"`
	At      time.Time       `json:"at"`
	Repo    string          `json:"repo,omitempty"`
	Kind    EventKind       `json:"kind"`
	Branch  string          `json:"branch,omitempty"`
	Epic    protocol.EpicID `json:"epic,omitempty"`
	Session string          `json:"session,omitempty"`
	Request string          `json:"request,omitempty"` // the key of a READY or of another line
	Number  int             `json:"number,omitempty"`  // of the issue or pull request
	By      string          `json:"by,omitempty"`
	SHA     object.ID       `json:"sha,omitempty"`
	Commit  object.ID       `json:"commit,omitempty"` // the merge, the revert, or the commit at fault
	Checks  []checks.ID     `json:"checks,omitempty"`
	Result  string          `json:"result,omitempty"`
	Seconds float64         `json:"seconds,omitempty"` // from READY to landed, or of a gate run
	URL     string          `json:"url,omitempty"`
	Message string          `json:"message,omitempty"` // prose; may hold a user's text
}

func (e *Event) place(repo string, id int64) { e.Repo, e.ID = repo, id }

// Log appends an event, dated now.
func (tx *Tx) Log(ctx context.Context, event Event) error {
	event.At = tx.Now.UTC()
	tx.logged = append(tx.logged, event)
	if err := tx.tally(ctx, event); err != nil {
		return err
	}
	return put(ctx, tx.db, event, "INSERT INTO events (repo, epic, at, kind, data) VALUES ($1, $2, $3, $4, $5)",
		event.Repo, event.Epic.Key(), millis(event.At), string(event.Kind))
}

// RepoEvents lists up to limit of a repository's events after an id, oldest first.
func (r Reader) RepoEvents(ctx context.Context, repo string, after int64, limit int) ([]Event, error) {
	return list[Event](ctx, r.db, "SELECT repo, id, data FROM events WHERE repo = $1 AND id > $2 ORDER BY id LIMIT $3", repo, after, limit)
}

func requestEvent(r Request) Event {
	event := Event{
		Repo: r.Repo, Kind: EventKind(r.State), Branch: r.Base, Epic: r.Epic, Request: r.Key, Number: r.Number, By: r.By,
		SHA: r.SHA, Commit: cmp.Or(r.Revert, r.Merge), Checks: checks.Deciding(r.Findings), URL: r.PullURL, Message: r.Note,
	}
	if r.Handoff != nil {
		event.Session = r.Handoff.Session
	}
	switch r.State {
	case report.New:
		event.Kind = EventReady
	case report.Landed:
		event.Seconds = max(0, r.Decided.Sub(r.Heard).Seconds())
	}
	return event
}
