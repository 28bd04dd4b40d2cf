package life

import (
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// Answer is all that the reply to a READY says.
type Answer struct {
	Key      string           `json:"key"`
	Epic     protocol.EpicID  `json:"epic"`
	SHA      object.ID        `json:"sha"` // in a near miss, as it was typed
	Base     string           `json:"base,omitempty"`
	State    State            `json:"state"`
	Findings []checks.Finding `json:"findings,omitempty"`
	Merge    object.ID        `json:"merge,omitempty"`
	Proof    *record.Proof    `json:"proof,omitempty"` // in Merge's record
	Revert   object.ID        `json:"revert,omitempty"`
	Dropped  bool             `json:"dropped,omitempty"`  // reverted by a rewrite of the branch; Revert is its tip then
	Position int              `json:"position,omitempty"` // in the queue, when it joined
	Earlier  bool             `json:"earlier,omitempty"`  // it was on the branch before this READY
	Note     string           `json:"note,omitempty"`     // Markdown of landbot's own
	// FollowUps says what became of each part of a landed handoff: one line of safe Markdown each.
	FollowUps []string `json:"follow_ups,omitempty"`
}

// Request is one READY, and what became of it.
type Request struct {
	ID   int64  `json:"-"`
	Repo string `json:"-"`
	// Answer is all that its reply says. Only a Book changes its state.
	Answer

	Number   int    `json:"number"` // of the pull request
	PullURL  string `json:"pull_url,omitempty"`
	Author   string `json:"author,omitempty"` // of the pull request
	AuthorID int64  `json:"author_id,omitempty"`
	Title    string `json:"title,omitempty"`
	By       string `json:"by"`
	ByID     int64  `json:"by_id,omitempty"`
	Leads    bool   `json:"leads,omitempty"` // By is a coordinator or owner
	Said     Moment `json:"said"`
	// Heeded is false for a near miss or a stranger's line, which gets a reply and changes nothing.
	Heeded bool `json:"heeded"`
	// Recovered marks one that was rebuilt from its record on the branch.
	Recovered bool `json:"recovered,omitempty"`

	Heard    time.Time `json:"heard"`
	Queued   time.Time `json:"queued,omitzero"`     // when it took its place in the queue
	Decided  time.Time `json:"decided,omitzero"`    // when it stopped being open
	Failures int       `json:"failures,omitempty"`  // passes in a row that could not check it
	Failing  time.Time `json:"failing,omitzero"`    // since when
	SetAside int       `json:"set_aside,omitempty"` // how often
	RetryAt  time.Time `json:"retry_at,omitzero"`   // until then it sits passes out
	// TestsShown is when it first waited on a finding of the tests check.
	TestsShown time.Time `json:"tests_shown,omitzero"`

	Head    object.ID         `json:"head,omitempty"` // the live head that was judged
	Handoff *protocol.Handoff `json:"handoff,omitempty"`
	Cause   *checks.Finding   `json:"cause,omitempty"` // of a revert that is about to be pushed

	Reply      Reply `json:"reply,omitzero"`
	Version    int   `json:"version"`              // counts the changes of Answer
	Unanswered bool  `json:"unanswered,omitempty"` // the forge does not show this version yet
	Unfiled    bool  `json:"unfiled,omitempty"`    // it landed, and the desk has not been through its handoff
}

// Reply is how far the forge has been told about a request.
type Reply struct {
	ID     int64  `json:"id,omitempty"`
	Maybe  bool   `json:"maybe,omitempty"`  // one may exist whose id is not known: look before writing
	Body   string `json:"body,omitempty"`   // a digest of the comment as last written
	Status string `json:"status,omitempty"` // a digest of the status as last set
	// Shown is the state in a reply that was found on the forge. While it holds, the reply stays.
	Shown    State     `json:"shown,omitempty"`
	Writes   int       `json:"writes,omitempty"` // counts the attempts, so that only one writer makes each
	Marked   bool      `json:"marked,omitempty"` // nothing is left to do about showing it as merged
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	// Lingers is until when a write that got no answer may still take effect. Nothing is written before.
	Lingers time.Time `json:"lingers,omitzero"`
}

// Touch notes that the reply must be written again.
func (r *Request) Touch() {
	r.Version++
	r.Unanswered, r.Reply.RetryAt = true, time.Time{}
}

// SaidBy is who answers for its READY.
func (r Request) SaidBy() Account { return Account{r.By, r.ByID} }

func (r Request) openedBy() Account { return Account{r.Author, r.AuthorID} }
