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

	"landbot/internal/cli/configfile"
	"landbot/internal/cli/reponame"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
	"landbot/internal/land"
	"landbot/internal/record/audit"
	"landbot/internal/record/hook"
	"landbot/internal/record/keys"
)

// Options are the flags of override.
type Options struct{ KeyFile, Reason, Repo, Remote, Base string }

// Run lands a revision of the checkout in this folder. If it cannot land, the error is a
// *land.OverrideRefused.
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
	onto, err := firstParent(ctx, checkout, remote, tips, branch, head, sha)
	if err != nil {
		return err
	}
	repo, err := o.repoName(ctx, file, checkout, remote, onto)
	if err != nil {
		return err
	}
	// The lander works in the checkout, whose git settings know how to reach the remote. Its policy
	// is empty, so no conflict is settled for the user, and the record names none.
	lander := land.Lander{
		Repo: repo, Branch: strings.TrimPrefix(branch, refname.Heads), Policy: &config.Repo{},
		Mirror: mirror.OfCheckout(checkout, remote, tips), Signer: signer, Now: time.Now,
	}
	merge, err := lander.Override(ctx, onto, sha, o.Reason)
	rejected, declined := errors.AsType[*git.RejectedError](err)
	switch {
	case declined:
		return &land.OverrideRefused{Why: rejected.Error()}
	case errors.Is(err, git.ErrMoved):
		return fmt.Errorf("%s moved meanwhile, and nothing landed; run the command again", lander.Branch)
	case err != nil:
		return err
	}
	fmt.Fprintf(out, "Landed %s on %s of %s by override, as %s\n", sha.Short(), lander.Branch, repo, merge)
	return nil
}

// firstParent fetches what to merge onto: the branch's tip, or for a new branch the place
// where sha left the default branch, so that no unrecorded commit joins the first-parent chain.
func firstParent(ctx context.Context, checkout *git.Repo, remote git.Remote, tips map[string]object.ID, branch, head string, sha object.ID) (object.ID, error) {
	if tip := tips[branch]; tip != "" {
		return tip, checkout.Fetch(ctx, remote, []string{branch}, nil)
	}
	if tips[head] == "" {
		parent, err := checkout.CommitNamed(ctx, string(sha)+"^")
		if err == nil && parent == "" {
			err = &land.OverrideRefused{Why: "a root commit cannot be merged; push it as the repository's first push"}
		}
		return parent, err
	}
	if err := checkout.Fetch(ctx, remote, []string{head}, nil); err != nil {
		return "", err
	}
	fork, err := checkout.ForkPoint(ctx, tips[head], sha)
	if err == nil && fork == "" {
		err = &land.OverrideRefused{Why: fmt.Sprintf("%s does not start from %s", sha.Short(), refname.Short(head))}
	}
	return fork, err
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
