package forge

import "landbot/internal/git/object"

// EventKind says what a webhook was about.
type EventKind string

// The kinds of event. They are stored, so their values never change.
const (
	EventIgnored      EventKind = ""             // correctly signed, and of no use to landbot
	EventComment      EventKind = "comment"      // written, edited or deleted
	EventPull         EventKind = "pull"         // opened, edited, pushed to, labelled, closed…
	EventReview       EventKind = "review"       // submitted, edited or dismissed
	EventIssue        EventKind = "issue"        // opened, edited, labelled, closed…
	EventPush         EventKind = "push"         // a branch or tag moved, appeared or went
	EventCheck        EventKind = "check"        // a status, check run or check suite that is not landbot's own
	EventRepositories EventKind = "repositories" // what landbot can reach changed, or was renamed
)

// Event is a webhook, cut down to what landbot stores. It wakes landbot and says who wrote what;
// every other fact is read afresh.
type Event struct {
	Kind     EventKind `json:"kind"`
	Delivery string    `json:"delivery"`
	Repo     string    `json:"repo"` // owner/name
	RepoID   int64     `json:"repo_id,omitempty"`
	Sender   string    `json:"sender"`
	SenderID int64     `json:"sender_id,omitempty"`
	Number   int       `json:"number,omitempty"` // of the issue or pull request
	Ref      string    `json:"ref,omitempty"`    // of a push, in full
	Commit   object.ID `json:"commit,omitempty"` // of a push or a check
	// Unfinished marks a check that has only begun, and so can let nothing land.
	Unfinished bool `json:"unfinished,omitempty"`
	// Text is set only when this very event wrote, edited or deleted it, with Sender as its
	// Editor: not for a new title, label or head. A deleted text has an empty Body. A review
	// whose id the payload lacks has none, and is read from the forge instead.
	Text *Text `json:"text,omitempty"`
}
