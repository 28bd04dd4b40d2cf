// Package history is `landbot verify` and `landbot log`: it reads the records in a clone, offline.
package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"landbot/internal/cli/configfile"
	"landbot/internal/cli/reponame"
	"landbot/internal/cli/trust"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
	"landbot/internal/record"
	"landbot/internal/record/audit"
	"landbot/internal/record/hook"
)

// Options are what verify and log have in common.
type Options struct {
	trust.Flags
	Branch string   // as the user named it; empty: the protected ones
	Named  bool     // a branch was given, even an empty one
	Repos  []string // the repository's name, and those that it had before
	Dir    string
	Since  string
	JSON   bool
}

// clone is a clone, and what to hold it to.
type clone struct {
	repo     *git.Repo
	settings hook.Settings
	former   []string
	since    object.ID
	branches []branch    // the one asked for, or all protected ones with the main one first
	tips     []object.ID // of all protected branches
}

type branch struct {
	name string
	tip  object.ID
}

func (o Options) open(ctx context.Context, file *configfile.File) (*clone, error) {
	cfg, err := o.Config(file)
	if err != nil {
		return nil, err
	}
	c := &clone{repo: git.Open(o.Dir)}
	refs, err := c.repo.ListRefs(ctx, refname.Heads, originRefs)
	if err != nil {
		return nil, err
	}
	asked := strings.TrimPrefix(refname.Short(strings.TrimPrefix(o.Branch, "refs/remotes/")), "origin/")
	usual, err := c.usualBranch(ctx, refs)
	if err != nil {
		return nil, err
	}
	name, err := o.repoName(ctx, cfg, c, refs, cmp.Or(asked, usual))
	if err != nil {
		return nil, err
	}
	if c.settings, err = o.Settings(cfg, name, trust.ExistingSigningKey); err != nil {
		return nil, err
	}
	if cfg != nil && len(o.KeyFiles) == 0 {
		c.settings.Keys = trust.WithKeys(c.settings.Keys, cfg.RetiredKeys)
	}
	c.former = o.Repos
	if len(c.settings.Branches) == 0 {
		c.settings.Branches = []string{usual}
	}
	// The usual branch leads, whichever pattern protects it.
	if refname.Protected(c.settings.Branches, refname.Branch(usual)) {
		c.settings.Branches = trust.WithNames([]string{usual}, c.settings.Branches)
	}
	if err := c.findProtected(ctx, refs); err != nil {
		return nil, err
	}
	if asked != "" {
		// A name with a prefix, such as origin/main, means exactly that ref.
		tip := cmp.Or(refs[o.Branch].ID, refs["refs/remotes/"+o.Branch].ID)
		if tip == "" {
			if tip, err = c.tipOf(ctx, refs, asked); err != nil {
				return nil, err
			}
		}
		if tip == "" || asked == "HEAD" {
			return nil, fmt.Errorf("this clone has no branch %q", o.Branch)
		}
		c.branches = []branch{{asked, tip}}
	}
	if len(c.branches) == 0 {
		return nil, fmt.Errorf("this clone has no branch %s; name the one to read", strings.Join(c.settings.Branches, " or "))
	}
	if o.Since != "" {
		c.branches = c.branches[:1]
		if c.since, err = c.repo.CommitNamed(ctx, o.Since); err == nil && c.since == "" {
			err = fmt.Errorf("this clone has no commit %q; if it is shallow, run git fetch --unshallow", o.Since)
		}
	}
	return c, err
}

const originRefs = "refs/remotes/origin/"

// usualBranch is the branch to read when neither the user nor a config names one.
func (c *clone) usualBranch(ctx context.Context, refs map[string]git.RefEntry) (string, error) {
	if head := refs[originRefs+"HEAD"].Symref; head != "" {
		return strings.TrimPrefix(head, originRefs), nil
	}
	if refs[originRefs+"main"].ID != "" || refs[refname.Branch("main")].ID != "" {
		return "main", nil
	}
	head, err := c.repo.HeadBranch(ctx)
	return cmp.Or(refname.Short(head), "main"), err
}

// tipOf is origin's branch as last fetched, unless the local branch has all of that already.
func (c *clone) tipOf(ctx context.Context, refs map[string]git.RefEntry, name string) (object.ID, error) {
	local, fetched := refs[refname.Branch(name)].ID, refs[originRefs+name].ID
	if local == "" || fetched == "" || local == fetched {
		return cmp.Or(local, fetched), nil
	}
	if ahead, err := c.repo.IsAncestor(ctx, fetched, local); ahead || err != nil {
		return local, err
	}
	return fetched, nil
}

func (c *clone) findProtected(ctx context.Context, refs map[string]git.RefEntry) error {
	var names []string
	sorted := slices.Sorted(maps.Keys(refs))
	for _, pattern := range c.settings.Branches {
		for _, ref := range sorted {
			name := refname.Short(strings.TrimPrefix(ref, originRefs))
			if refs[ref].Symref == "" && refname.Protected([]string{pattern}, refname.Branch(name)) {
				names = trust.WithNames(names, []string{name})
			}
		}
	}
	for _, name := range names {
		tip, err := c.tipOf(ctx, refs, name)
		if err != nil {
			return err
		}
		c.branches, c.tips = append(c.branches, branch{name, tip}), append(c.tips, tip)
	}
	return nil
}

// repoName asks, in turn: the flag, the config, origin's URL, and the newest record. A path
// counts only if the config knows it, since a folder can have any name.
func (o Options) repoName(ctx context.Context, cfg *config.Config, c *clone, refs map[string]git.RefEntry, branchName string) (string, error) {
	for _, name := range o.Repos {
		if err := reponame.Check(name); err != nil {
			return "", err
		}
	}
	if len(o.Repos) > 0 {
		known := slices.IndexFunc(o.Repos, func(name string) bool { return len(reponame.Entries(cfg, name)) > 0 })
		return o.Repos[max(known, 0)], nil
	}
	if name := reponame.Sole(cfg); name != "" {
		return name, nil
	}
	origin, err := c.repo.RemoteLocation(ctx, git.Remote{URL: "origin"})
	if err != nil {
		return "", err
	}
	name := reponame.At(origin.URL)
	hosted := strings.Contains(origin.URL, ":") && !strings.HasPrefix(origin.URL, "file:")
	if cfg == nil && hosted || len(reponame.Entries(cfg, name)) > 0 {
		return name, nil
	}
	tip, err := c.tipOf(ctx, refs, branchName)
	if tip == "" || err != nil {
		return name, err
	}
	claimed, err := audit.ClaimedRepo(ctx, c.repo, tip)
	return cmp.Or(claimed, name), err
}

func (c *clone) history(ctx context.Context, b branch) ([]audit.Entry, error) {
	return audit.History(ctx, c.repo, b.tip, c.since, record.Trust{
		Repo: c.settings.Repo, FormerRepos: c.former, Branch: refname.Branch(b.name),
		Keys: c.settings.Keys, OverrideKeys: c.settings.OverrideKeys,
	})
}
