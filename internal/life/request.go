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
	Proof    *record.Proof    `json:"proof,omitempty"`    // in Merge's record
	Resolved []string         `json:"resolved,omitempty"` // likewise: the paths whose conflicts landbot settled
	Revert   object.ID        `json:"revert,omitempty"`
	Dropped  bool             `json:"dropped,omitempty"`  // reverted by a rewrite of the branch; Revert is its tip then
	Position int              `json:"position,omitempty"` // in the queue, when it joined
	Earlier  bool             `json:"earlier,omitempty"`  // it was on the branch before this READY
	Pause    *Pause           `json:"pause,omitempty"`    // that holds it while it is open
	Progress *Progress        `json:"progress,omitempty"` // while it is open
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
	Trouble  string    `json:"trouble,omitempty"`   // the last one's error, which no reply shows
	SetAside int       `json:"set_aside,omitempty"` // how often
	RetryAt  time.Time `json:"retry_at,omitzero"`   // until then it sits passes out
	// Caught is set once a check has found that it cuts a corner.
	Caught bool `json:"caught,omitempty"`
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

// Touch notes that the reply must be written again.
func (r *Request) Touch() {
	r.Version++
	r.Unanswered, r.Reply.RetryAt = true, time.Time{}
}

// SaidBy is who answers for its READY.
func (r Request) SaidBy() Account { return Account{r.By, r.ByID} }

func (r Request) openedBy() Account { return Account{r.Author, r.AuthorID} }
