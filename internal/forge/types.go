package forge

import (
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/git/object"
)

// StatusName names landbot's own status or check run.
const StatusName = "landbot"

// Repository is a repository's name, and the id that survives a rename.
type Repository struct {
	ID   int64
	Name string // owner/name
}

// TextKind says where a text stands.
type TextKind string

// The kinds of text. They are stored, so their values never change.
const (
	TextBody    TextKind = "body" // of an issue or pull request; its ID is the number
	TextComment TextKind = "comment"
	TextReview  TextKind = "review"
)

// Text is one version of something that a user wrote. Kind and ID name it within its
// repository, and are the same whether it came by webhook or was read.
type Text struct {
	Kind   TextKind `json:"kind"`
	ID     int64    `json:"id"`
	Number int      `json:"number"`
	OnPull bool     `json:"on_pull"`
	Author string   `json:"author"`
	// Editor answers for Body: a webhook's sender, or the author of a text that the forge shows
	// was never edited. It is empty when that cannot be known.
	Editor  string    `json:"editor"`
	Body    string    `json:"body"`
	URL     string    `json:"url"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
}

// Pull is a pull request.
type Pull struct {
	Number int
	URL    string
	Title  string
	Author string
	Body   Text
	Open   bool
	Draft  bool
	Merged bool
	Base   string // branch name
	Branch string // the head's branch name, if it has one
	// Fork is set when the head is no branch of this repository: a fork, a deleted fork or an
	// AGit push. Its commits are at refs/pull/<Number>/head.
	Fork    bool
	Head    object.ID // may lag behind git by seconds
	Labels  []string
	Updated time.Time
}

// Issue is an issue that is not a pull request.
type Issue struct {
	Number int
	URL    string
	Title  string
	Body   Text
	Open   bool
	Labels []string
}

// IssueFilter narrows a list of issues. Its zero value lists all of them, open or closed.
type IssueFilter struct {
	Since    time.Time // updated at or after
	OpenOnly bool
	Author   string
}

// Verdict is what a review decided.
type Verdict string

// The verdicts of a review.
const (
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes-requested"
	Commented        Verdict = "commented"
	Dismissed        Verdict = "dismissed"
)

// Review is a submitted review.
type Review struct {
	Text    Text
	Verdict Verdict
	Commit  object.ID // the head that was reviewed
	Writer  bool      // its author may write to the repository; known for approvals and requests for changes
}

// A forge reports checks in the terms of package ci.
type (
	CheckState    = ci.State
	Check         = ci.Check
	RequiredCheck = ci.Required
)

// The states that a forge can report.
const (
	Pending = ci.Pending
	Success = ci.Success
	Failure = ci.Failure
	Skipped = ci.Skipped
	Errored = ci.Errored
)

// Protection is what the forge's rules ask of a pull request. landbot's push bypasses them, so
// it enforces them itself. Checks leaves out landbot's own status.
type Protection struct {
	Approvals int
	Checks    []RequiredCheck
}

// Status is landbot's word on a commit. Implementations cut it to their forge's limits.
type Status struct {
	State       CheckState // Pending, Success, Failure, or Skipped for a withdrawn request
	Title       string     // one line
	Summary     string     // Markdown
	URL         string
	Annotations []Annotation
}

// Annotation points at an offending file.
type Annotation struct {
	Path    string
	Title   string
	Message string
}
