package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
	"landbot/internal/record"
	"landbot/internal/record/audit"
	"landbot/internal/record/hook"
	"landbot/internal/record/keys"
)

// auditFlags are what verify and log have in common.
type auditFlags struct {
	protectionFlags
	repos      []string
	dir, since string
	json       bool
}

func (f *auditFlags) register(cmd *cobra.Command) {
	f.registerKeys(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.repos, "repo", nil, "the repository's `NAME`; repeat it for the names that it had before")
	flags.StringVarP(&f.dir, "dir", "C", ".", "read the clone in `DIR`")
	flags.StringVar(&f.since, "since", "", "start after this `SHA` (default: at the oldest record)")
	flags.BoolVar(&f.json, "json", false, "print JSON, one object on each line")
}

// auditedClone is a clone, and what to hold it to.
type auditedClone struct {
	repo     *git.Repo
	settings hook.Settings
	former   []string
	since    object.ID
	branches []auditedBranch // the one asked for, or all protected ones with the main one first
	tips     []object.ID     // of all protected branches
}

type auditedBranch struct {
	name string
	tip  object.ID
}

func (f *auditFlags) open(ctx context.Context, file *configFile, args []string) (*auditedClone, error) {
	cfg, err := f.config(file)
	if err != nil {
		return nil, err
	}
	c := &auditedClone{repo: git.Open(f.dir)}
	refs, err := c.repo.ListRefs(ctx, refname.Heads, originRefs)
	if err != nil {
		return nil, err
	}
	var asked string
	if len(args) > 0 {
		asked = strings.TrimPrefix(refname.Short(strings.TrimPrefix(args[0], "refs/remotes/")), "origin/")
	}
	usual, err := c.usualBranch(ctx, refs)
	if err != nil {
		return nil, err
	}
	name, err := f.repoName(ctx, cfg, c, refs, cmp.Or(asked, usual))
	if err != nil {
		return nil, err
	}
	if c.settings, err = f.settings(cfg, name, existingSigningKey); err != nil {
		return nil, err
	}
	if cfg != nil && len(f.keyFiles) == 0 {
		c.settings.Keys = withKeys(c.settings.Keys, cfg.RetiredKeys)
	}
	c.former = f.repos
	if len(c.settings.Branches) == 0 {
		c.settings.Branches = []string{usual}
	}
	// The usual branch leads, whichever pattern protects it.
	if refname.Protected(c.settings.Branches, refname.Branch(usual)) {
		c.settings.Branches = withNames([]string{usual}, c.settings.Branches)
	}
	if err := c.findProtected(ctx, refs); err != nil {
		return nil, err
	}
	if asked != "" {
		// A name with a prefix, such as origin/main, means exactly that ref.
		tip := cmp.Or(refs[args[0]].ID, refs["refs/remotes/"+args[0]].ID)
		if tip == "" {
			if tip, err = c.tipOf(ctx, refs, asked); err != nil {
				return nil, err
			}
		}
		if tip == "" || asked == "HEAD" {
			return nil, fmt.Errorf("this clone has no branch %q", args[0])
		}
		c.branches = []auditedBranch{{asked, tip}}
	}
	if len(c.branches) == 0 {
		return nil, fmt.Errorf("this clone has no branch %s; name the one to read", strings.Join(c.settings.Branches, " or "))
	}
	if f.since != "" {
		c.branches = c.branches[:1]
		if c.since, err = c.repo.CommitNamed(ctx, f.since); err == nil && c.since == "" {
			err = fmt.Errorf("this clone has no commit %q; if it is shallow, run git fetch --unshallow", f.since)
		}
	}
	return c, err
}

const originRefs = "refs/remotes/origin/"

// usualBranch is the branch to read when neither the user nor a config names one.
func (c *auditedClone) usualBranch(ctx context.Context, refs map[string]git.RefEntry) (string, error) {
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
func (c *auditedClone) tipOf(ctx context.Context, refs map[string]git.RefEntry, name string) (object.ID, error) {
	local, fetched := refs[refname.Branch(name)].ID, refs[originRefs+name].ID
	if local == "" || fetched == "" || local == fetched {
		return cmp.Or(local, fetched), nil
	}
	if ahead, err := c.repo.IsAncestor(ctx, fetched, local); ahead || err != nil {
		return local, err
	}
	return fetched, nil
}

func (c *auditedClone) findProtected(ctx context.Context, refs map[string]git.RefEntry) error {
	var names []string
	sorted := slices.Sorted(maps.Keys(refs))
	for _, pattern := range c.settings.Branches {
		for _, ref := range sorted {
			name := refname.Short(strings.TrimPrefix(ref, originRefs))
			if refs[ref].Symref == "" && refname.Protected([]string{pattern}, refname.Branch(name)) {
				names = withNames(names, []string{name})
			}
		}
	}
	for _, name := range names {
		tip, err := c.tipOf(ctx, refs, name)
		if err != nil {
			return err
		}
		c.branches, c.tips = append(c.branches, auditedBranch{name, tip}), append(c.tips, tip)
	}
	return nil
}

// repoName asks, in turn: the flag, the config, origin's URL, and the newest record. A path
// counts only if the config knows it, since a folder can have any name.
func (f *auditFlags) repoName(ctx context.Context, cfg *config.Config, c *auditedClone, refs map[string]git.RefEntry, branch string) (string, error) {
	for _, name := range f.repos {
		if err := checkRepoFlag(name); err != nil {
			return "", err
		}
	}
	if len(f.repos) > 0 {
		known := slices.IndexFunc(f.repos, func(name string) bool { return len(entriesNaming(cfg, name)) > 0 })
		return f.repos[max(known, 0)], nil
	}
	if name := soleRepoName(cfg); name != "" {
		return name, nil
	}
	origin, err := c.repo.RemoteLocation(ctx, git.Remote{URL: "origin"})
	if err != nil {
		return "", err
	}
	name := repoNameAt(origin.URL)
	hosted := strings.Contains(origin.URL, ":") && !strings.HasPrefix(origin.URL, "file:")
	if cfg == nil && hosted || len(entriesNaming(cfg, name)) > 0 {
		return name, nil
	}
	tip, err := c.tipOf(ctx, refs, branch)
	if tip == "" || err != nil {
		return name, err
	}
	claimed, err := audit.ClaimedRepo(ctx, c.repo, tip)
	return cmp.Or(claimed, name), err
}

// existingSigningKey is like ensuredSigningKey, but an audit makes no key.
func existingSigningKey(cfg *config.Config) ([]ssh.PublicKey, error) {
	public, err := keys.Public(cmp.Or(cfg.SigningKeyFile, keys.DefaultPath(cfg.DataDir)))
	if cfg.SigningKeyFile == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return public, err
}

func (c *auditedClone) history(ctx context.Context, branch auditedBranch) ([]audit.Entry, error) {
	return audit.History(ctx, c.repo, branch.tip, c.since, record.Trust{
		Repo: c.settings.Repo, FormerRepos: c.former, Branch: refname.Branch(branch.name),
		Keys: c.settings.Keys, OverrideKeys: c.settings.OverrideKeys,
	})
}

// withoutControls keeps a stranger's commit subject from steering the terminal.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
