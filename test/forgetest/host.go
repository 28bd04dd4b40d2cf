// Package forgetest lets a test act as the users of a running forge, and holds the conformance
// suite that every implementation of forge.Forge passes.
package forgetest

import (
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// The users of every Host.
const (
	Alice    = "alice" // alice, bob, carol and dave may write to every repository
	Bob      = "bob"
	Carol    = "carol"
	Dave     = "dave"
	Stranger = "stranger" // may only read, comment, review and fork
)

// Org owns every repository and team of a Host.
const Org = "acme"

// Host is a running forge, safe for parallel tests. A method that takes a testing.TB ends the
// test if it fails.
type Host interface {
	// Config holds landbot's credentials, with a webhook secret.
	Config() config.Forge
	// NewRepo makes acme/<unique>: empty, with the default branch main, and ready for landbot.
	NewRepo(tb testing.TB, options RepoOptions) HostedRepo
	// Team makes a team that landbot can read, and returns org/team. The name may get a suffix
	// that makes it unique. Membership gives no access to a repository.
	Team(tb testing.TB, name string, members ...string) string

	// FreshUser makes an account with Stranger's rights, and returns its login: the name with a
	// suffix. Only such an account may be renamed or deleted, since tests share the others.
	FreshUser(tb testing.TB, name string) (login string)
	// RenameUser frees the login. The account keeps its id, its access and its texts.
	RenameUser(tb testing.TB, login, newLogin string)
	// DeleteUser frees the login. The account's texts and reviews stay, as a ghost's.
	DeleteUser(tb testing.TB, login string)
	// Register makes a new account, with Stranger's rights, under a login that was freed.
	Register(tb testing.TB, login string)
	// AccountID is the id of the account that has the login now.
	AccountID(tb testing.TB, login string) int64
}

// RepoOptions describes a new repository.
type RepoOptions struct {
	SHA256 bool
}

// PullOptions describes a new pull request.
type PullOptions struct {
	Branch   string
	Base     string // default: main
	Title    string // default: the branch's name
	Body     string
	Draft    bool
	FromFork bool // Branch is in the user's fork
}

// HostedRepo is one repository of a Host.
type HostedRepo interface {
	// Name is owner/name.
	Name() string
	// GitDir is the server's bare repository.
	GitDir() string
	// CloneURL holds the user's credentials.
	CloneURL(user string) string
	// AwaitFirstPush returns once the forge no longer takes the repository for empty. Until then
	// Gitea answers 404 about its pull requests.
	AwaitFirstPush(tb testing.TB)
	// SendWebhooks delivers every later event to url, signed with the secret in Host.Config.
	SendWebhooks(tb testing.TB, url string)
	// Protect makes the forge's rules ask for approvals and checks; landbot may still push.
	Protect(tb testing.TB, branch string, approvals int, checks ...string)
	// DeleteMergedBranches sets whether a pull request's branch should go once that is merged.
	DeleteMergedBranches(tb testing.TB, on bool)
	// Rename takes the new name without its owner. Name, GitDir and CloneURL follow.
	Rename(tb testing.TB, newName string)
	// ID is the forge's id of the repository.
	ID(tb testing.TB) int64
	// AddWriter lets a user write.
	AddWriter(tb testing.TB, user string)
	// Recreate deletes the repository and makes an empty one under its name, with a new id. The
	// writers and the webhook's URL carry over; the rules of Protect do not.
	Recreate(tb testing.TB)
	// Hide makes the API and git answer 404 to landbot, or undoes that. Writers keep their access.
	Hide(tb testing.TB, hidden bool)
	// DropWebhooks loses every later event, or ends that. What was lost is never sent.
	DropWebhooks(tb testing.TB, dropped bool)
	// DeleteIssue deletes an issue with its comments.
	DeleteIssue(tb testing.TB, number int)

	Actor
	Observer
}

// Actor does what users do in a repository. A number names an issue or a pull request.
type Actor interface {
	// Fork forks the repository for the user, and returns a URL that holds their credentials.
	Fork(tb testing.TB, user string) (cloneURL string)
	DeleteFork(tb testing.TB, user string)
	// OpenPull waits out the forge's lag after a push.
	OpenPull(tb testing.TB, user string, options PullOptions) (number int, url string)
	OpenIssue(tb testing.TB, user, title, body string) int
	EditBody(tb testing.TB, user string, number int, body string)
	ClosePull(tb testing.TB, user string, number int)
	Retarget(tb testing.TB, user string, number int, base string)
	MakeDraft(tb testing.TB, user string, number int)
	Comment(tb testing.TB, user string, number int, body string) int64
	EditComment(tb testing.TB, user string, id int64, body string)
	DeleteComment(tb testing.TB, user string, id int64)
	// Review reviews the present head. With forge.Dismissed, an admin dismisses the user's latest
	// approval or request for changes instead, and body is the reason.
	Review(tb testing.TB, user string, number int, verdict forge.Verdict, body string)
	// SetCheck reports a result whose producer is the user.
	SetCheck(tb testing.TB, user string, commit object.ID, name string, state forge.CheckState)
	// AddLabel first creates the label if the repository lacks it.
	AddLabel(tb testing.TB, user string, number int, label string)
	// PressMerge presses the forge's own merge button, and returns its refusal.
	PressMerge(tb testing.TB, user string, number int) error
}

// Observer reads a repository without landbot's client. It leaves Text.Editor empty.
type Observer interface {
	// Comments lists the comments on an issue or pull request, oldest first.
	Comments(tb testing.TB, number int) []forge.Text
	Pull(tb testing.TB, number int) forge.Pull
	// Issues lists the issues, open or closed, oldest first.
	Issues(tb testing.TB) []forge.Issue
	// Status is landbot's own latest status on the commit, or "".
	Status(tb testing.TB, commit object.ID) forge.CheckState
}
