package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"landbot/internal/cli/override"
	"landbot/internal/land"
)

func overrideCommand(file *configFile) *cobra.Command {
	var o override.Options
	cmd := &cobra.Command{
		Use:   "override --key FILE --reason TEXT SHA",
		Short: "Land a commit from this checkout without the bot or its checks",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := override.Run(cmd.Context(), cmd.OutOrStdout(), file, args[0], o)
			refusal, refused := errors.AsType[*land.OverrideRefused](err)
			if !refused {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "landbot:", refusal)
			if refusal.AlreadyLanded {
				return exitStatus(exitAlreadyLanded)
			}
			return exitStatus(exitRefused)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.KeyFile, "key", "", "sign with the override key in `FILE`; for a public or locked key, through ssh-agent")
	flags.StringVar(&o.Reason, "reason", "", "why the checks are passed over, as `TEXT` for the record")
	flags.StringVar(&o.Repo, "repo", "", "the repository's `NAME` (default: from the newest record, else the remote)")
	flags.StringVar(&o.Remote, "remote", "origin", "push to this `REMOTE`: a name, URL or path")
	flags.StringVar(&o.Base, "base", "", "land on this `BRANCH`, creating it if need be (default: the remote's default branch)")
	return cmd
}
