// Package override is `landbot override`: it lands a commit from a checkout, with no bot, config or checks.
package override

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/cli/configfile"
	"landbot/internal/cli/reponame"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
	"landbot/internal/record"
	"landbot/internal/record/audit"
	"landbot/internal/record/hook"
	"landbot/internal/record/keys"
)

// Options are the flags of override.
type Options struct{ KeyFile, Reason, Repo, Remote, Base string }

// Stop is an override that cannot land.
type Stop struct {
	Why           string
	AlreadyLanded bool
}

func (s Stop) Error() string { return s.Why }

// Run lands a revision of the checkout in this folder.
func Run(ctx context.Context, out io.Writer, file *configfile.File, revision string, o Options) error {
	if o.KeyFile == "" || strings.TrimSpace(o.Reason) == "" {
		return errors.New("an override needs --key FILE, one of override_keys, and --reason TEXT")
	}
	signer, err := keys.Load(o.KeyFile)
	if err != nil {
		return err
	}
	checkout, remote := git.Open("."), git.ParseRemote(o.Remote)
	sha, err := checkout.CommitNamed(ctx, revision)
	if err != nil {
		return err
	}
	if sha == "" {
		return fmt.Errorf("this checkout has no commit %q; fetch its branch first", revision)
	}
	tips, head, err := checkout.RemoteBranches(ctx, remote)
	if err != nil {
		return err
	}
	if tips[head] == "" {
		head = refname.Branch("main")
	}
	branch := refname.Branch(cmp.Or(o.Base, head))
	onto, err := overrideBase(ctx, checkout, remote, tips, branch, head, sha)
	if err != nil {
		return err
	}
	tree, err := overrideTree(ctx, checkout, onto, sha, branch, tips[branch] != "")
	if err != nil {
		return err
	}
	repo, err := o.repoName(ctx, file, checkout, remote, onto)
	if err != nil {
		return err
	}
	r := record.Record{
		Kind: record.Override, Repo: repo, Branch: branch, Ready: sha,
		By: ssh.FingerprintSHA256(signer.PublicKey()), Tested: record.Tested{By: "none"}, Reason: o.Reason,
	}
	message := r.Message(fmt.Sprintf("Merge %s by override: %s", sha.Short(), o.Reason))
	raw, err := record.Sign(object.Commit{Tree: tree, Parents: []object.ID{onto, sha}, Time: time.Now(), Message: message}, signer)
	if err != nil {
		return err
	}
	merge, err := checkout.WriteCommit(ctx, raw)
	if err != nil {
		return err
	}
	if err := checkout.Swap(ctx, remote, branch, tips[branch], merge); errors.Is(err, git.ErrMoved) {
		return fmt.Errorf("%s moved meanwhile, and nothing landed; run the command again", refname.Short(branch))
	} else if err != nil {
		return err
	}
	fmt.Fprintf(out, "Landed %s on %s of %s by override, as %s\n", sha.Short(), refname.Short(branch), repo, merge)
	return nil
}

// overrideBase fetches the merge's first parent: the branch's tip, or for a new branch the place
// where sha left the default branch, so that no unrecorded commit joins the first-parent chain.
func overrideBase(ctx context.Context, checkout *git.Repo, remote git.Remote, tips map[string]object.ID, branch, head string, sha object.ID) (object.ID, error) {
	if tip := tips[branch]; tip != "" {
		return tip, checkout.Fetch(ctx, remote, []string{branch}, nil)
	}
	if tips[head] == "" {
		parent, err := checkout.CommitNamed(ctx, string(sha)+"^")
		if err == nil && parent == "" {
			err = Stop{Why: "a root commit cannot be merged; push it as the repository's first push"}
		}
		return parent, err
	}
	if err := checkout.Fetch(ctx, remote, []string{head}, nil); err != nil {
		return "", err
	}
	fork, err := checkout.ForkPoint(ctx, tips[head], sha)
	if err == nil && fork == "" {
		err = Stop{Why: fmt.Sprintf("%s does not start from %s", sha.Short(), refname.Short(head))}
	}
	return fork, err
}

func overrideTree(ctx context.Context, checkout *git.Repo, onto, sha object.ID, branch string, exists bool) (object.ID, error) {
	name := refname.Short(branch)
	contained, err := checkout.IsAncestor(ctx, sha, onto)
	switch {
	case err != nil:
		return "", err
	case contained && exists:
		return "", Stop{AlreadyLanded: true, Why: fmt.Sprintf("%s is already on %s", sha.Short(), name)}
	case contained:
		return "", Stop{Why: fmt.Sprintf("%s needs no override to start at %s; push it there", name, sha.Short())}
	}
	merged, err := checkout.Merge(ctx, onto, sha, nil)
	switch {
	case errors.Is(err, git.ErrUnrelated):
		return "", Stop{Why: fmt.Sprintf("%s shares no history with %s", sha.Short(), name)}
	case err == nil && len(merged.Conflicts) > 0:
		return "", Stop{Why: fmt.Sprintf("%s conflicts with %s in %q; merge %[2]s into it, and override with the result", sha.Short(), name, merged.Conflicts)}
	}
	return merged.Tree, err
}

// repoName asks, in turn: the flag, the hook of a remote on this machine, the newest record, a
// config that happens to be at hand, and the remote's URL.
func (o Options) repoName(ctx context.Context, file *configfile.File, checkout *git.Repo, remote git.Remote, tip object.ID) (string, error) {
	if o.Repo != "" {
		return o.Repo, reponame.Check(o.Repo)
	}
	location, err := checkout.RemoteLocation(ctx, remote)
	if err != nil {
		return "", err
	}
	if state, err := hook.Inspect(ctx, strings.TrimPrefix(location.URL, "file://")); err == nil && state.Repo != "" {
		return state.Repo, nil
	}
	if name, err := audit.ClaimedRepo(ctx, checkout, tip); name != "" || err != nil {
		return name, err
	}
	cfg, _ := file.Load() // in an emergency, a missing or broken config must not stand in the way
	name := cmp.Or(reponame.Sole(cfg), reponame.At(location.URL))
	return name, reponame.Check(name)
}
