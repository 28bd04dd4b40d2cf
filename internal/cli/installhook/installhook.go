// Package installhook is `landbot hook install`: it turns the config and the flags into a hook's settings.
package installhook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"landbot/internal/cli/configfile"
	"landbot/internal/cli/reponame"
	"landbot/internal/cli/trust"
	"landbot/internal/config"
	"landbot/internal/record/hook"
)

// Options are the flags of hook install.
type Options struct {
	trust.Flags
	Repo string
	Warn bool
}

// Run installs the hook in gitDir, and prints what it now holds.
func Run(ctx context.Context, out io.Writer, file *configfile.File, gitDir string, o Options) error {
	cfg, err := o.Config(file)
	if err != nil {
		return err
	}
	if cfg == nil && len(o.KeyFiles) == 0 {
		return fmt.Errorf("there is no %s; give --config FILE, or --key FILE with landbot's public key", file.Path())
	}
	before, err := hook.Inspect(ctx, gitDir)
	if err != nil {
		return err
	}
	absolute, err := filepath.Abs(gitDir)
	if err != nil {
		return err
	}
	repo, fromPath := cmp.Or(o.Repo, reponame.Sole(cfg)), reponame.At(absolute)
	if repo == "" && len(reponame.Entries(cfg, fromPath)) == 0 {
		repo = before.Repo
	}
	repo = cmp.Or(repo, fromPath)
	if err := reponame.Check(repo); err != nil {
		return err
	}
	settings, err := o.Settings(cfg, repo, trust.EnsuredSigningKey)
	if err != nil {
		return err
	}
	settings.Warn = o.Warn
	if len(settings.Branches) == 0 {
		settings.Branches = []string{"main"}
	}
	binary, err := hook.Binary()
	if err != nil {
		return err
	}
	if err := hook.Install(ctx, gitDir, binary, settings); err != nil {
		return err
	}
	after, err := hook.Inspect(ctx, gitDir)
	if err != nil {
		return err
	}
	describeHook(out, after)
	if !o.Warn && slices.ContainsFunc(reponame.Entries(cfg, repo), func(entry config.Repo) bool { return entry.Observe }) {
		fmt.Fprintln(out, "In mode: observe landbot lands nothing, and now nobody else can. Install with --warn until you enforce.")
	}
	return nil
}

func describeHook(out io.Writer, state hook.State) {
	row := func(label, value string) {
		if value != "" {
			fmt.Fprintf(out, "  %-13s %s\n", label, value)
		}
	}
	fmt.Fprintln(out, "Installed", state.Path)
	row("repository", state.Repo)
	row("branches", strings.Join(state.Branches, ", "))
	row("tags", strings.Join(state.Tags, ", "))
	for _, key := range state.Keys {
		row("key", ssh.FingerprintSHA256(key))
	}
	for _, key := range state.OverrideKeys {
		row("override key", ssh.FingerprintSHA256(key))
	}
	if state.Warn {
		fmt.Fprintln(out, "The hook only warns. Install it again without --warn to enforce.")
	}
}
