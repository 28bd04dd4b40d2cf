package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"landbot/internal/cli/installhook"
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

func hookInstallCommand(file *configFile) *cobra.Command {
	var install installhook.Options
	cmd := &cobra.Command{
		Use:   "install PATH...",
		Short: "Let only recorded landings onto a repository's protected branches",
		Long: "Install the hook, or renew it. A PATH is a git directory, or a forge's folder of OWNER/NAME.git, from which\n" +
			"it takes the repositories that the config governs or, without a config, those that have the hook. What\n" +
			"neither the config nor a flag gives is kept as it was installed, and every change is printed.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return installhook.Run(cmd.Context(), cmd.OutOrStdout(), file, args, install)
		},
	}
	addTrustFlags(cmd, &install.Flags)
	flags := cmd.Flags()
	flags.StringVar(&install.Repo, "repo", "", "the repository's `NAME` (default: the config's only one, else from the path)")
	flags.StringArrayVar(&install.Branches, "branch", nil, "protect the branches that match `PATTERN` (repeatable; default: the config's, else as installed, else main or the default branch)")
	flags.StringArrayVar(&install.Tags, "tag", nil, "protect the tags that match `PATTERN` (repeatable; default: the config's, else as installed)")
	flags.BoolVar(&install.Warn, "warn", false, "only warn about a push that would be refused")
	flags.BoolVar(&install.Reset, "reset", false, "keep none of the installed settings")
	return cmd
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
