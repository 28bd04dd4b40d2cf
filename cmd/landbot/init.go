package main

import (
	"github.com/spf13/cobra"

	"landbot/internal/cli/starter"
	"landbot/internal/config"
)

func newInitCommand(file *configFile) *cobra.Command {
	var first config.Starter
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a first config",
		Long: "Write a short, commented config; never over an existing one. What the flags leave out is taken from\n" +
			"control-room.json and this checkout's origin. Without --workers the forge is left as a comment, and the\n" +
			"config serves check and land. The guards are on. A gate and the tests check are proposed for the Go,\n" +
			"Python or Node project in this checkout, and left as comments without --gate.",
		Example: "  landbot init --forge gitea --url https://git.example.com --repo acme/wordcount --workers alice,bob --owners dave",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return starter.Write(cmd.Context(), cmd.OutOrStdout(), file.Path(), first)
		},
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&first.Kind), "forge", "", "the forge's `KIND`: gitea, forgejo or github (default: guessed from its URL)")
	flags.StringVar(&first.URL, "url", "", "the forge's `URL` (default: the origin's server)")
	flags.StringVar(&first.PublicURL, "public-url", "", "the `URL` at which the forge reaches landbot (default: on this machine only)")
	flags.Int64Var(&first.AppID, "app-id", 0, "the GitHub App's `ID`")
	flags.StringVar(&first.Repo, "repo", "", "the repository's `NAME`, as owner/name (default: the origin's)")
	flags.StringVar(&first.Branch, "branch", "", "the integration `BRANCH` (default: control-room.json's, or main)")
	flags.StringSliceVar(&first.Workers, "workers", nil, "`LOGINS` or teams whose READY counts")
	flags.StringSliceVar(&first.Coordinators, "coordinators", nil, "`LOGINS` or teams who write briefs")
	flags.StringSliceVar(&first.Owners, "owners", nil, "`LOGINS` or teams who approve fenced changes")
	flags.BoolVar(&first.Gated, "gate", false, "switch the proposed gate and tests check on; they need bubblewrap")
	return cmd
}
