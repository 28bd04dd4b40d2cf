// Package forge is what landbot needs from GitHub or Gitea. Implementations are safe for
// concurrent use, read every page of a list, and never put a credential in an error.
package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

// Forge is one configured server. Making one does no I/O.
type Forge interface {
	// Self is the login that landbot's own comments carry.
	Self(ctx context.Context) (string, error)
	// Account is the account that a login names now. It returns ErrNotFound if there is none, or
	// if it is hidden from landbot. Where the forge redirects a former name, Login is the new one.
	Account(ctx context.Context, login string) (Account, error)
	// Repositories lists what landbot's credentials can reach, archived repositories aside.
	Repositories(ctx context.Context) ([]Repository, error)
	// Repo addresses owner/name, without I/O.
	Repo(name string) Repo
	// InTeam reports whether login is a member of org/team. Not being able to tell is an error.
	InTeam(ctx context.Context, team, login string) (bool, error)
	// ParseWebhook checks the signature of a delivery, then reads it. The errors are
	// ErrSignature, or a payload that is signed and malformed.
	ParseWebhook(header http.Header, body []byte) (Event, error)
	// IdlePoll is the shortest interval at which so many idle repositories can each be polled
	// within the forge's rate limits.
	IdlePoll(repositories int) time.Duration
}

// Repo is one repository on a forge.
type Repo interface {
	Reader
	Writer
	// Remote is the git URL, with credentials that are good for some minutes.
	Remote(ctx context.Context) (git.Remote, error)
}

// Reader reads a repository's pull requests, texts and checks.
type Reader interface {
	// Repository is what this name means now: after a rename, the old id with the new name.
	Repository(ctx context.Context) (Repository, error)
	// Settings reads how the repository is set up.
	Settings(ctx context.Context) (Settings, error)
	// IsProtected reports whether any of the forge's rules covers a branch. It returns ErrNotFound
	// if there is no such branch.
	IsProtected(ctx context.Context, branch string) (bool, error)
	// OpenPulls lists the open pull requests.
	OpenPulls(ctx context.Context) ([]Pull, error)
	// PullsSince lists the pull requests, open or not, updated at or after since. When few
	// were, it costs one request however many are open.
	PullsSince(ctx context.Context, since time.Time) ([]Pull, error)
	// Pull reads one pull request.
	Pull(ctx context.Context, number int) (Pull, error)
	// CommentsSince lists the comments on issues and pull requests that were written or edited
	// at or after since, oldest first. now is the forge's clock before it read them.
	CommentsSince(ctx context.Context, since time.Time) (comments []Text, now time.Time, err error)
	// Comments lists the comments on one issue or pull request, oldest first.
	Comments(ctx context.Context, number int) ([]Text, error)
	// Issues lists issues, never pull requests.
	Issues(ctx context.Context, filter IssueFilter) ([]Issue, error)
	// Issue reads one issue. It returns ErrNotFound if that was deleted or moved to another
	// repository, and for a pull request.
	Issue(ctx context.Context, number int) (Issue, error)
	// Reviews lists the submitted reviews of a pull request, oldest first.
	Reviews(ctx context.Context, number int) ([]Review, error)
	// Checks lists the latest result on a commit for each producer and name.
	Checks(ctx context.Context, commit object.ID) ([]Check, error)
	// Protection reads what the forge's own rules ask of a pull request into the branch.
	Protection(ctx context.Context, branch string) (Protection, error)
	// Labeler is who last added the label to an issue or pull request, or the zero Account.
	Labeler(ctx context.Context, number int, label string) (Account, error)
}

// Linger is how long a forge may go on with a write after its answer was lost, or landbot killed.
// A look before then could miss what it wrote, and a newer edit could be overtaken.
const Linger = 3 * time.Second

// Writer speaks for landbot in a repository. It never repeats a write by itself: after an error
// the write may or may not have happened.
type Writer interface {
	// Comment adds a comment to an issue or pull request and returns its id.
	Comment(ctx context.Context, number int, body string) (int64, error)
	// EditComment replaces a comment's text.
	EditComment(ctx context.Context, id int64, body string) error
	// SetStatus sets landbot's own status or check run on a commit.
	SetStatus(ctx context.Context, commit object.ID, status Status) error
	// MarkMerged makes the forge show a pull request as merged by a commit that is on its base.
	// It succeeds if the forge already does. It returns ErrNotMerged while a forge that decides
	// this by itself has not, and ErrClosed for a pull request that was closed unmerged.
	MarkMerged(ctx context.Context, number int, merge object.ID) error
	// Retarget gives an open pull request another base branch. It succeeds if that is its base
	// already. It returns ErrNotOpen, ErrPullExists, ErrNotFound if the pull request or the branch
	// is missing, and on GitHub ErrNoCommits: so retarget before the head lands, not after.
	Retarget(ctx context.Context, number int, base string) error
	// CreateIssue opens an issue, first creating any label that the repository lacks.
	CreateIssue(ctx context.Context, title, body string, labels []string) (Issue, error)
	// EnsureLabel creates a label if the repository lacks it, so that users can pick it.
	EnsureLabel(ctx context.Context, label string) error
	// AddLabel labels an issue, first creating the label if the repository lacks it.
	AddLabel(ctx context.Context, number int, label string) error
	// Close closes an issue or pull request. It succeeds if that is closed already.
	Close(ctx context.Context, number int) error
}

// The errors that callers tell apart, with errors.Is.
var (
	ErrNotFound  = errors.New("not found on the forge")
	ErrSignature = errors.New("wrong or missing webhook signature")
	ErrRedirect  = errors.New("a redirect was not followed")
	ErrNotMerged = errors.New("the forge does not show the pull request as merged yet")
	ErrClosed    = errors.New("the pull request was closed without being marked merged")

	ErrNotOpen    = errors.New("the pull request is closed or merged")
	ErrPullExists = errors.New("an open pull request already has this head and base")
	ErrNoCommits  = errors.New("the base already holds every commit of the head")

	ErrUnauthorized = errors.New("the forge does not accept the token")
	ErrForbidden    = errors.New("the token may not do this")
)

// RateLimitError means that the forge wants no such request before Until.
type RateLimitError struct{ Until time.Time }

func (e *RateLimitError) Error() string {
	return fmt.Sprintf("rate limited by the forge until %s", e.Until.UTC().Format(time.RFC3339))
}

// StatusError is a reply with an HTTP status of 400 or above, other than a rate limit.
type StatusError struct {
	Code int
	Err  error // in the adapter's words
}

func (e *StatusError) Error() string { return e.Err.Error() }

func (e *StatusError) Unwrap() error { return e.Err }

// Is takes a 401 for ErrUnauthorized, a 403 for ErrForbidden and a 404 for ErrNotFound.
func (e *StatusError) Is(target error) bool {
	return target == ErrUnauthorized && e.Code == http.StatusUnauthorized ||
		target == ErrForbidden && e.Code == http.StatusForbidden ||
		target == ErrNotFound && e.Code == http.StatusNotFound
}

// IsRateLimit reports whether an error is a RateLimitError.
func IsRateLimit(err error) bool {
	_, limited := errors.AsType[*RateLimitError](err)
	return limited
}
