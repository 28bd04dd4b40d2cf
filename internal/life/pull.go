package life

import (
	"time"

	"landbot/internal/git/object"
)

// Pull is a pull request.
type Pull struct {
	RepoID   int64 // of the repository that it stands in
	Number   int
	URL      string
	Title    string
	Author   string
	AuthorID int64
	Body     Text
	Open     bool
	Draft    bool
	Merged   bool
	Base     string // branch name
	Branch   string // the head's branch name, if it has one
	// Fork is set when the head is no branch of this repository: a fork, a deleted fork or an
	// AGit push. Its commits are at refs/pull/<Number>/head.
	Fork    bool
	Head    object.ID // may lag behind git by seconds
	Labels  []string
	Updated time.Time
}

// OpenedBy is the pull request's author.
func (p Pull) OpenedBy() Account { return Account{p.Author, p.AuthorID} }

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
	Commit  object.ID // the head that was reviewed; empty if the forge no longer tells
	Writer  bool      // its author may write to the repository; known for approvals and requests for changes
	App     bool      // its author is an App, of which a forge does not say whether it may write
	// Requester is set on an approval by whoever asked the forge's own agent for the pull request.
	Requester bool
}
