package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"landbot/internal/config"
	"landbot/internal/record/hook"
)

func hookCommand(file *configFile) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Install or remove the pre-receive hook",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say hook install GIT_DIR or hook uninstall GIT_DIR")
		},
	}
	cmd.AddCommand(hookInstallCommand(file), hookUninstallCommand())
	return cmd
}

type hookInstall struct {
	protectionFlags
	repo string
	warn bool
}

func hookInstallCommand(file *configFile) *cobra.Command {
	var install hookInstall
	cmd := &cobra.Command{
		Use:   "install GIT_DIR",
		Short: "Let only recorded landings onto a repository's protected branches",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return install.run(cmd.Context(), file, args[0], cmd.OutOrStdout())
		},
	}
	install.registerKeys(cmd)
	flags := cmd.Flags()
	flags.StringVar(&install.repo, "repo", "", "the repository's `NAME` (default: the config's only one, else from the path)")
	flags.StringArrayVar(&install.branches, "branch", nil, "protect the branches that match `PATTERN` (repeatable; default: the config's, else main)")
	flags.StringArrayVar(&install.tags, "tag", nil, "protect the tags that match `PATTERN` (repeatable; default: the config's)")
	flags.BoolVar(&install.warn, "warn", false, "only warn about a push that would be refused")
	return cmd
}

func (h *hookInstall) run(ctx context.Context, file *configFile, gitDir string, out io.Writer) error {
	cfg, err := h.config(file)
	if err != nil {
		return err
	}
	if cfg == nil && len(h.keyFiles) == 0 {
		return fmt.Errorf("there is no %s; give --config FILE, or --key FILE with landbot's public key", file.path())
	}
	before, err := hook.Inspect(ctx, gitDir)
	if err != nil {
		return err
	}
	absolute, err := filepath.Abs(gitDir)
	if err != nil {
		return err
	}
	repo, fromPath := cmp.Or(h.repo, soleRepoName(cfg)), repoNameAt(absolute)
	if repo == "" && len(entriesNaming(cfg, fromPath)) == 0 {
		repo = before.Repo
	}
	repo = cmp.Or(repo, fromPath)
	if err := checkRepoFlag(repo); err != nil {
		return err
	}
	settings, err := h.settings(cfg, repo, ensuredSigningKey)
	if err != nil {
		return err
	}
	settings.Warn = h.warn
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
	if !h.warn && slices.ContainsFunc(entriesNaming(cfg, repo), func(entry config.Repo) bool { return entry.Observe }) {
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

func hookUninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall GIT_DIR",
		Short: "Remove the hook and its settings",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := hook.Uninstall(cmd.Context(), args[0]); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), args[0], "no longer has landbot's hook.")
			return nil
		},
	}
}
