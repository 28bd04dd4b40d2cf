// Package installhook is `landbot hook install`: it turns the config, the flags and what is
// installed already into a hook's settings.
package installhook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"landbot/internal/cli/configfile"
	"landbot/internal/cli/reponame"
	"landbot/internal/cli/trust"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/refname"
	"landbot/internal/record/hook"
)

// Options are the flags of hook install.
type Options struct {
	trust.Flags
	Repo  string
	Warn  bool
	Reset bool // keep nothing of what is installed
}

// Run installs the hook in each repository at or below the paths, and prints what it now holds.
// One that fails does not stop the rest.
func Run(ctx context.Context, out io.Writer, file *configfile.File, paths []string, o Options) error {
	cfg, err := o.Config(file)
	if err != nil {
		return err
	}
	if err := o.ReadKeys(); err != nil {
		return err
	}
	binary, err := hook.Binary()
	if err != nil {
		return err
	}
	targets, err := Find(ctx, cfg, paths, o.Repo)
	failures := []error{err}
	for _, target := range targets {
		if cfg == nil && len(o.KeyFiles) == 0 && (o.Reset || len(target.Hook.Keys) == 0) {
			err = fmt.Errorf("there is no %s; give --config FILE, or --key FILE with landbot's public key", file.Path())
		} else {
			err = o.install(ctx, out, cfg, binary, target)
		}
		if err != nil && len(targets) > 1 {
			err = fmt.Errorf("%s: %w", target.GitDir, err)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (o Options) install(ctx context.Context, out io.Writer, cfg *config.Config, binary string, target Target) error {
	if err := reponame.Check(target.Repo); err != nil {
		return err
	}
	settings, err := o.Settings(cfg, target.Repo, trust.EnsuredSigningKey)
	if err != nil {
		return err
	}
	entries := reponame.Entries(cfg, target.Repo)
	settings.Warn = o.Warn
	if len(entries) == 0 && !o.Reset {
		settings = keeping(settings, target.Hook.Settings)
	}
	if len(o.Branches) == 0 {
		if settings.Branches, err = existingBranches(ctx, target.GitDir, settings.Branches, len(entries) > 0); err != nil {
			return err
		}
	}
	if err := hook.Install(ctx, target.GitDir, binary, settings); err != nil {
		return err
	}
	after, err := hook.Inspect(ctx, target.GitDir)
	if err != nil {
		return err
	}
	describe(out, target.Hook, after)
	if !o.Warn && slices.ContainsFunc(entries, func(entry config.Repo) bool { return entry.Observe }) {
		fmt.Fprintln(out, "In mode: observe landbot lands nothing, and now nobody else can. Install with --warn until you enforce.")
	}
	return nil
}

// keeping fills in, from what is installed, each list that no flag gave.
func keeping(given, installed hook.Settings) hook.Settings {
	given.Branches, given.Tags = orElse(given.Branches, installed.Branches), orElse(given.Tags, installed.Tags)
	given.Keys, given.OverrideKeys = orElse(given.Keys, installed.Keys), orElse(given.OverrideKeys, installed.OverrideKeys)
	return given
}

func orElse[T any](given, installed []T) []T {
	if len(given) > 0 {
		return given
	}
	return installed
}

func existingBranches(ctx context.Context, gitDir string, patterns []string, configured bool) ([]string, error) {
	repo := git.Open(gitDir)
	refs, err := repo.ListRefs(ctx, refname.Heads)
	if err != nil {
		return nil, err
	}
	head, err := repo.HeadBranch(ctx)
	if err != nil {
		return nil, err
	}
	return chooseBranches(patterns, slices.Collect(maps.Keys(refs)), head, configured)
}

// chooseBranches makes sure that the hook guards a branch that exists, or in an empty repository is likely to.
func chooseBranches(patterns, refs []string, head string, configured bool) ([]string, error) {
	given := len(patterns) > 0
	patterns = orElse(patterns, []string{"main"})
	switch {
	case slices.ContainsFunc(refs, func(ref string) bool { return refname.Protected(patterns, ref) }),
		slices.ContainsFunc(patterns, func(pattern string) bool { return strings.Contains(pattern, "*") }),
		len(refs) == 0 && (given || head == ""):
		return patterns, nil
	case configured:
		return nil, fmt.Errorf("the config names the branch %s, which the repository lacks; its default branch is %s. Correct branches in the config, or give --branch",
			strings.Join(patterns, " or "), refname.Short(head))
	case len(refs) > 0 && !slices.Contains(refs, head):
		return nil, fmt.Errorf("the repository has neither %s nor a default branch; name the branch to protect with --branch", strings.Join(patterns, " nor "))
	case !given && len(refs) > 0:
		patterns = nil
	}
	return trust.WithNames(patterns, []string{refname.Short(head)}), nil
}
