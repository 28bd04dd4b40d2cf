package forge

import "context"

// Contributor is a Visitor that also proposes work, with a worker's own token. Its errors match
// ErrUnauthorized, ErrForbidden and ErrNotFound where the forge says 401, 403 and 404. Like a
// Writer, it never repeats a write by itself.
type Contributor interface {
	Visitor
	// Self is the token's login. It returns ErrForbidden for a token that may do all the rest: on
	// Gitea one without the scope read:user, and on GitHub an App's.
	Self(ctx context.Context) (string, error)
	// Home reads where work on the repository goes.
	Home(ctx context.Context) (Home, error)
	// PullsFrom lists the open pull requests of a head or, if it has none, its recently closed
	// ones. The newest comes first.
	PullsFrom(ctx context.Context, head Head) ([]Pull, error)
	// OpenPull opens a pull request. It returns ErrPullExists if an open one has that head and base,
	// ErrNotFound if a branch is missing, and on GitHub ErrNoCommits. Gitea says ErrNotFound too
	// for a moment after a repository's first push.
	OpenPull(ctx context.Context, proposal Proposal) (Pull, error)
	// Comment adds a comment to an issue or pull request and returns its id.
	Comment(ctx context.Context, number int, body string) (int64, error)
}

// Home is where work on a repository goes.
type Home struct {
	Name          string // owner/name, as the forge spells it now
	DefaultBranch string
	Parent        string // owner/name of the repository that it is a fork of, or empty
}

// Head is a branch that holds proposed work.
type Head struct {
	Repo   string // owner/name, as in Home: the repository itself or a fork of it
	Branch string
}

// Proposal is a pull request to be opened. Implementations cut its texts to their forge's limits.
type Proposal struct {
	Head  Head
	Base  string // branch name
	Title string
	Body  string
}
