package life

import (
	"cmp"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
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
	EventDropped   EventKind = "dropped" // a rewrite of the branch left a landing out
	EventPassed    EventKind = "passed"

	EventBriefed   EventKind = "briefed"
	EventGranted   EventKind = "granted"
	EventApproved  EventKind = "approved"
	EventBlocked   EventKind = "blocked"
	EventAnswered  EventKind = "answered"
	EventPaused    EventKind = "paused"
	EventCancelled EventKind = "cancelled"
	EventStopped   EventKind = "stopped" // max_returns was reached

	EventGateRun       EventKind = "gate-run" // a run ended; Result says how
	EventMainRed       EventKind = "main-red"
	EventMainSilent    EventKind = "main-silent" // the branch's CI gave no verdict on a push
	EventUnrecorded    EventKind = "unrecorded"  // a commit or protected tag has no record, or history was rewritten
	EventRevertBlocked EventKind = "revert-blocked"
	EventNameTaken     EventKind = "name-taken" // a login in the config has passed to another account
	EventRepoPaused    EventKind = "repo-paused"
	EventRepoResumed   EventKind = "repo-resumed"
)

// Event is one entry of the append-only log.
type Event struct {
	ID       int64           `json:"id,omitempty"`
	At       time.Time       `json:"at"`
	Repo     string          `json:"repo,omitempty"`
	Kind     EventKind       `json:"kind"`
	Branch   string          `json:"branch,omitempty"`
	Epic     protocol.EpicID `json:"epic,omitempty"`
	Session  string          `json:"session,omitempty"`
	Request  string          `json:"request,omitempty"` // the key of a READY or of another line
	Number   int             `json:"number,omitempty"`  // of the issue or pull request
	By       string          `json:"by,omitempty"`
	SHA      object.ID       `json:"sha,omitempty"`
	Commit   object.ID       `json:"commit,omitempty"` // the merge, the revert, or the commit at fault
	Checks   []checks.ID     `json:"checks,omitempty"`
	Result   string          `json:"result,omitempty"`
	Question checks.Question `json:"question,omitempty"` // of a gate run that was for a proof
	Seconds  float64         `json:"seconds,omitempty"`  // from READY to landed, or of a gate run
	URL      string          `json:"url,omitempty"`
	Message  string          `json:"message,omitempty"` // prose; may hold a user's text
}

func (r Request) event() Event {
	event := Event{
		Kind: EventKind(r.State), Branch: r.Base, Epic: r.Epic, Request: r.Key, Number: r.Number, By: r.By,
		SHA: r.SHA, Commit: cmp.Or(r.Revert, r.Merge), Checks: checks.Deciding(r.Findings), URL: r.PullURL, Message: r.Note,
	}
	if r.Handoff != nil {
		event.Session = r.Handoff.Session
	}
	switch {
	case r.Dropped:
		event.Kind = EventDropped
	case r.State == New:
		event.Kind = EventReady
	case r.State == Landed:
		event.Seconds = max(0, r.Decided.Sub(r.Heard).Seconds())
	}
	return event
}
