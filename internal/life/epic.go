package life

import (
	"cmp"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/record"
)

// The most that is kept of a title, and of a worker's reason, in characters.
const (
	maxTitle  = 200
	maxReason = 2000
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
	EpicDropped   EpicState = "dropped" // it landed, and a rewrite of the branch left it out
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

	Thread   int    `json:"thread,omitempty"` // the issue or pull request on which it was last spoken of
	Number   int    `json:"number,omitempty"` // its pull request
	PullURL  string `json:"pull_url,omitempty"`
	Title    string `json:"title,omitempty"`
	Worker   string `json:"worker,omitempty"`
	WorkerID int64  `json:"worker_id,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Session  string `json:"session,omitempty"`

	Request string        `json:"request,omitempty"` // the key of its newest READY
	SHA     object.ID     `json:"sha,omitempty"`
	Base    string        `json:"base,omitempty"`   // the branch that it is for
	Merge   object.ID     `json:"merge,omitempty"`  // that landed SHA
	Proof   *record.Proof `json:"proof,omitempty"`  // in Merge's record
	Checks  []checks.ID   `json:"checks,omitempty"` // behind waiting or returned
	Reason  string        `json:"reason,omitempty"` // of blocked; a worker's text
	Returns int           `json:"returns,omitempty"`
	Stopped bool          `json:"stopped,omitempty"` // after max_returns
	// SignedEarly lists the shas with a signed approval that cleared no finding of the tests check.
	// It outlives the lines, or deleting one would make its signature new again.
	SignedEarly []object.ID `json:"signed_early,omitempty"`

	Head      object.ID           `json:"head,omitempty"`
	HeadMoved time.Time           `json:"head_moved,omitzero"`
	Questions []protocol.Question `json:"questions,omitempty"` // in the handoff at Head; kept only for a desk
}

var epicStates = map[State]EpicState{
	New: EpicQueued, Queued: EpicQueued, Waiting: EpicWaiting, Refused: EpicReturned,
	Withdrawn: EpicWorking, Landed: EpicLanded, Reverted: EpicReverted, Passed: EpicPassed,
}

// follow takes a request's new state over.
func (e *Epic) follow(r Request) {
	if r.State == Withdrawn && e.Request != r.Key {
		return // an older READY that gave way
	}
	e.State, e.Request, e.SHA, e.Checks, e.Reason = epicStates[r.State], r.Key, r.SHA, checks.Deciding(r.Findings), ""
	e.Thread, e.Number, e.PullURL, e.Base, e.Merge, e.Proof = r.Number, r.Number, r.PullURL, r.Base, r.Merge, r.Proof
	e.Title = cmp.Or(r.Title, e.Title)
	if r.Author != "" {
		e.Worker, e.WorkerID = r.Author, r.AuthorID
	}
	if r.Handoff != nil {
		e.Session = r.Handoff.Session
	}
	switch {
	case r.Dropped:
		e.State, e.Checks = EpicDropped, nil // through no fault of its own
	case r.State == Refused, r.State == Reverted:
		e.Returns++
	case r.State == Landed, r.State == New && r.Leads:
		e.Returns, e.Stopped = 0, false
	}
}

// With is the epic as it would stand if a request were its newest.
func (e Epic) With(request Request) Epic {
	returns := e.Returns
	e.follow(request)
	e.Changed, e.Returns = cmp.Or(request.Decided, request.Heard), returns
	return e
}

// WithIgnored is With for a line that was refused unheeded. That counts only on the epic's own pull
// request, and while nothing else is to be said of the epic.
func (e Epic) WithIgnored(request Request) Epic {
	if e.State != "" && e.State != EpicWorking || e.Number != 0 && e.Number != request.Number {
		return e
	}
	return e.With(request)
}

func (e Epic) worker() Account { return Account{e.Worker, e.WorkerID} }

// attach notes that a pull request holds the epic's work.
func (e *Epic) attach(pull Pull) {
	e.Number, e.PullURL, e.Title, e.Worker, e.WorkerID = pull.Number, pull.URL, quote.Clip(pull.Title, maxTitle), pull.Author, pull.AuthorID
	if !pull.Fork {
		e.Branch = pull.Branch
	}
}
