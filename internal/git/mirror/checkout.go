package mirror

import (
	"context"
	"errors"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

// errCheckout guards a user's branches, which a refresh would overwrite with the remote's.
var errCheckout = errors.New("a checkout is never refreshed as a mirror")

// OfCheckout lets a user's checkout stand in for a copy, to make commits in and push from. tips
// are the remote's branches, by full ref. It has no Dir, and Refresh refuses it.
func OfCheckout(checkout *git.Repo, remote git.Remote, tips map[string]object.ID) *Mirror {
	return &Mirror{repo: checkout, refs: tips, Remote: func(context.Context) (git.Remote, error) { return remote, nil }}
}
