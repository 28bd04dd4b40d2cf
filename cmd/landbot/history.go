package main

import (
	"github.com/spf13/cobra"

	"landbot/internal/cli/history"
	"landbot/internal/cli/trust"
)

func verifyCommand(file *configFile) *cobra.Command {
	var options history.Options
	cmd := &cobra.Command{
		Use:   "verify [BRANCH]",
		Short: "Check, offline, that every commit on the protected branches has a valid record",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Branch, options.Named = optional(args)
			ok, err := history.Verify(cmd.Context(), cmd.OutOrStdout(), file, options)
			if err == nil && !ok {
				return exitStatus(exitRefused)
			}
			return err
		},
	}
	addHistoryFlags(cmd, &options)
	return cmd
}

func logCommand(file *configFile) *cobra.Command {
	var options history.Options
	cmd := &cobra.Command{
		Use:   "log [BRANCH]",
		Short: "List a branch's landings, newest first, offline",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Branch, options.Named = optional(args)
			return history.Log(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), file, options)
		},
	}
	addHistoryFlags(cmd, &options)
	return cmd
}

func optional(args []string) (arg string, given bool) {
	if len(args) == 0 {
		return "", false
	}
	return args[0], true
}

func addHistoryFlags(cmd *cobra.Command, options *history.Options) {
	addTrustFlags(cmd, &options.Flags)
	flags := cmd.Flags()
	flags.StringArrayVar(&options.Repos, "repo", nil, "the repository's `NAME`; repeat it for the names that it had before")
	flags.StringVarP(&options.Dir, "dir", "C", ".", "read the clone in `DIR`")
	flags.StringVar(&options.Since, "since", "", "start after this `SHA` (default: at the oldest record)")
	flags.BoolVar(&options.JSON, "json", false, "print JSON, one object on each line")
}

func addTrustFlags(cmd *cobra.Command, f *trust.Flags) {
	cmd.Flags().StringArrayVar(&f.KeyFiles, "key", nil, "trust the signing keys in `FILE`, or that public key itself, instead of the config's (repeatable)")
	cmd.Flags().StringArrayVar(&f.OverrideKeyFiles, "override-key", nil, "trust the override keys in `FILE` instead of the config's (repeatable)")
}
