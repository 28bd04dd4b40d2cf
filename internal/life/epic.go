package life

import (
	"cmp"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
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

var epicStates = map[State]EpicState{
	New: EpicQueued, Queued: EpicQueued, Waiting: EpicWaiting, Refused: EpicReturned,
	Withdrawn: EpicWorking, Landed: EpicLanded, Reverted: EpicReverted, Passed: EpicPassed,
}

// Follow takes a request's new state over.
func (e *Epic) Follow(r Request) {
	if r.State == Withdrawn && e.Request != r.Key {
		return // an older READY that gave way
	}
	e.State, e.Request, e.SHA, e.Checks, e.Reason = epicStates[r.State], r.Key, r.SHA, checks.Deciding(r.Findings), ""
	e.Thread, e.Number, e.PullURL = r.Number, r.Number, r.PullURL
	e.Title, e.Worker = cmp.Or(r.Title, e.Title), cmp.Or(r.Author, e.Worker)
	if r.Handoff != nil {
		e.Session = r.Handoff.Session
	}
	switch {
	case r.State == Refused, r.State == Reverted:
		e.Returns++
	case r.State == Landed, r.State == New && r.Leads:
		e.Returns, e.Stopped = 0, false
	}
}
