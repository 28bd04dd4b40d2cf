package git

import (
	"context"
	"errors"
	"slices"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/git/refname"
)

// Origin is the remote that a worker's checkout pushes to.
const Origin = "origin"

// Peer is a remote as a person's checkout reaches it: first with whatever credentials git has.
type Peer struct {
	Name     string // Origin, or a URL
	Fallback Remote // if it has a user, its credentials are tried next, for URLs below its own
}

// talk runs a command whose arguments name the peer.
func (w *Worktree) talk(ctx context.Context, peer Peer, args ...string) ([]byte, error) {
	const fatal = 128
	attempt := func(as Remote, config ...string) ([]byte, error) {
		c := as.transfer(args...)
		c.config = slices.Concat(c.config, config, []string{"remote.origin.mirror=false"})
		return w.run(ctx, c)
	}
	out, err := attempt(Remote{})
	if exitCode(err) == fatal && peer.Fallback.User != "" {
		// Git would take the header along to wherever a redirect leads.
		return attempt(peer.Fallback, "http.followRedirects=false")
	}
	return out, err
}

// OriginURLs are origin's addresses, without the credentials of HTTP ones. All are empty if there is no origin.
type OriginURLs struct {
	Push, Fetch string // as git uses them, after insteadOf
	Written     string // as the config has it
}

// OriginURLs reads where origin is.
func (w *Worktree) OriginURLs(ctx context.Context) (OriginURLs, error) {
	written, err := w.output(ctx, "config", "--get", "remote.origin.url")
	if exitCode(err) == 1 {
		return OriginURLs{}, nil
	}
	push, pushErr := w.output(ctx, "remote", "get-url", "--push", Origin)
	fetch, fetchErr := w.output(ctx, "remote", "get-url", Origin)
	return OriginURLs{Push: ParseRemote(push).URL, Fetch: ParseRemote(fetch).URL, Written: ParseRemote(written).URL}, errors.Join(err, pushErr, fetchErr)
}

// Branches is what a peer holds.
type Branches struct {
	Tips    map[string]object.ID // by short name
	Default string               // empty if the peer's HEAD names no branch that exists
}

// BranchesOf lists a peer's branches.
func (w *Worktree) BranchesOf(ctx context.Context, peer Peer) (Branches, error) {
	out, err := w.talk(ctx, peer, "ls-remote", "--symref", "--", peer.Name, "HEAD", refname.Heads+"*")
	branches := Branches{Tips: map[string]object.ID{}}
	for line := range strings.Lines(string(out)) {
		value, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		target, symbolic := strings.CutPrefix(value, "ref: "+refname.Heads)
		name, isBranch := strings.CutPrefix(ref, refname.Heads)
		switch {
		case symbolic && ref == "HEAD":
			branches.Default = target
		case !symbolic && isBranch:
			branches.Tips[name] = object.ID(value)
		}
	}
	return branches, err
}

// FetchBranch gets a branch's commits. Of the checkout's refs it moves only origin/<branch>, and
// that only for origin, whatever refspecs the config has.
func (w *Worktree) FetchBranch(ctx context.Context, peer Peer, branch string) error {
	refmap := "--refmap="
	if peer.Name == Origin {
		refmap += "+refs/heads/*:refs/remotes/origin/*"
	}
	_, err := w.talk(ctx, peer, "fetch", "--quiet", refmap, "--no-prune", "--no-tags", "--no-write-fetch-head",
		"--no-auto-maintenance", "--no-recurse-submodules", "--", peer.Name, refname.Heads+branch)
	return err
}

// PushBranch pushes one commit to one branch, and nothing else, whatever the config says. It never
// forces: ErrMoved means that the branch holds commits that this one lacks.
func (w *Worktree) PushBranch(ctx context.Context, peer Peer, commit object.ID, branch string) error {
	out, err := w.talk(ctx, peer, "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no",
		"--", peer.Name, string(commit)+":"+refname.Heads+branch)
	failed, exited := errors.AsType[*Error](err)
	switch {
	case !exited || failed.ExitCode != 1:
		return err
	case strings.Contains(string(out), "\t[rejected]"):
		return ErrMoved
	}
	_, summary, _ := strings.Cut(string(out), "[remote rejected] ")
	summary, _, _ = strings.Cut(summary, "\n")
	said, _, _ := strings.Cut(failed.Stderr, "error: failed to push")
	if summary == "" { // the checkout's own pre-push hook, which may have spoken on either stream
		summary = "(the pre-push hook of this checkout failed)\n" + withoutCredentials(string(out))
	}
	return &RejectedError{Reason: strings.TrimSpace(strings.TrimSpace(summary) + "\n" + said)}
}
