package land

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/merging"
	"landbot/internal/record"
)

// OverrideRefused is an override that cannot land.
type OverrideRefused struct {
	Why           string
	AlreadyLanded bool
}

func (r *OverrideRefused) Error() string { return r.Why }

func refuseOverride(format string, args ...any) error {
	return &OverrideRefused{Why: fmt.Sprintf(format, args...)}
}

// Override lands sha with no checks and no gate, and returns the merge. The signer must hold an
// override key. onto is the branch's tip or, if there is no such branch yet, where it is to start.
func (l *Lander) Override(ctx context.Context, onto, sha object.ID, reason string) (object.ID, error) {
	tree, err := l.overrideTree(ctx, onto, sha)
	if err != nil {
		return "", err
	}
	entry := record.Record{
		Kind: record.Override, Ready: sha, By: ssh.FingerprintSHA256(l.Signer.PublicKey()),
		Tested: record.Tested{By: "none"}, Reason: reason,
	}
	merge, err := l.commit(ctx, entry, fmt.Sprintf("Merge %s by override: %s", sha.Short(), reason), tree, onto, sha)
	if err != nil {
		return "", err
	}
	return merge, l.push(ctx, l.Mirror.Tip(l.Branch), merge)
}

func (l *Lander) overrideTree(ctx context.Context, onto, sha object.ID) (object.ID, error) {
	contained, err := l.Mirror.Git().IsAncestor(ctx, sha, onto)
	switch {
	case err != nil:
		return "", err
	case contained && l.Mirror.Tip(l.Branch) != "":
		return "", &OverrideRefused{Why: fmt.Sprintf("%s is already on %s", sha.Short(), l.Branch), AlreadyLanded: true}
	case contained:
		return "", refuseOverride("%s needs no override to start at %s; push it there", l.Branch, sha.Short())
	}
	result, err := merging.Merge(ctx, l.Mirror.Git(), l.Policy, onto, sha)
	switch {
	case errors.Is(err, git.ErrUnrelated):
		return "", refuseOverride("%s shares no history with %s", sha.Short(), l.Branch)
	case err == nil && len(result.Conflicts) > 0:
		return "", refuseOverride("%s conflicts with %s in %q; merge %[2]s into it, and override with the result", sha.Short(), l.Branch, result.Conflicts)
	}
	return result.Tree, err
}
