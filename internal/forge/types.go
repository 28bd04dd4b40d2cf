package forge

import (
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/life"
)

// StatusName names landbot's own status or check run.
const StatusName = "landbot"

// Repository is a repository's name, and the id that survives a rename.
type Repository struct {
	ID   int64
	Name string // owner/name
}

// Settings is how a repository is set up on its forge.
type Settings struct {
	DefaultBranch string
	DeleteMerged  bool // a pull request's branch should go once that is merged
}

// A forge reports what users wrote in the terms of package life.
type (
	Account  = life.Account
	Text     = life.Text
	TextKind = life.TextKind
	Pull     = life.Pull
	Review   = life.Review
	Verdict  = life.Verdict
)

// The kinds of text, the verdicts of a review, and the id of every deleted account.
const (
	TextBody    = life.TextBody
	TextComment = life.TextComment
	TextReview  = life.TextReview

	Approved         = life.Approved
	ChangesRequested = life.ChangesRequested
	Commented        = life.Commented
	Dismissed        = life.Dismissed

	Ghost = life.Ghost
)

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

// A forge reports checks in the terms of package ci.
type (
	CheckState    = ci.State
	Check         = ci.Check
	RequiredCheck = ci.Required
)

// The states that a forge can report.
const (
	Pending  = ci.Pending
	Success  = ci.Success
	Failure  = ci.Failure
	Skipped  = ci.Skipped
	Errored  = ci.Errored
	Queued   = ci.Queued
	TimedOut = ci.TimedOut
)

// Protection is what the forge's rules ask of a pull request. landbot's push bypasses them, so
// it enforces them itself. Checks leaves out landbot's own status.
type Protection struct {
	Approvals int
	Checks    []RequiredCheck
	UpToDate  bool // its head must hold the branch's tip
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
