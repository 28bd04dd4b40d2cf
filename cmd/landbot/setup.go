package main

import (
	"github.com/spf13/cobra"

	"landbot/internal/cli/setup"
)

func newSetupCommand(file *configFile) *cobra.Command {
	var options setup.Options
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Prepare the forge for landbot",
		Long: `Prepare the forge for landbot. It changes only what is wrong, so it is safe to run again.

On Gitea and Forgejo it gives each configured repository a webhook, allows manual
merges, and protects each branch that landbot does not merely observe: only those
on its allow-lists, landbot among them, may then push and merge.
That takes an admin's token, from $LANDBOT_SETUP_TOKEN or --token-file, unless
landbot's own account is an admin of the repositories.

On GitHub, --github registers an App in the browser. Once the App is in the config,
setup prints its rulesets, or applies them with an admin's token.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.RegisterApp = options.RegisterApp || cmd.Flags().Changed("org") || cmd.Flags().Changed("github-url")
			options.BreakGlassGiven = cmd.Flags().Changed("break-glass")
			return setup.Run(cmd.Context(), cmd.OutOrStdout(), file, options)
		},
	}
	cmd.Flags().StringVar(&options.URL, "url", "", "`URL` at which the forge reaches landbot (default public_url, or http://<listen>)")
	cmd.Flags().StringVar(&options.TokenFile, "token-file", "", "`FILE` that holds an admin's token (default $LANDBOT_SETUP_TOKEN)")
	cmd.Flags().StringVar(&options.Forge, "forge", "", "prepare only the forge of this `NAME`")
	cmd.Flags().BoolVar(&options.RegisterApp, "github", false, "register a GitHub App in the browser; needs no config")
	cmd.Flags().StringVar(&options.GitHubURL, "github-url", "https://github.com", "with --github: the `URL` of GitHub")
	cmd.Flags().StringVar(&options.Org, "org", "", "with --github: the `ORGANISATION` that will own the App (default your own account)")
	cmd.Flags().StringVar(&options.BreakGlass, "break-glass", "", "on GitHub: an `ORG/TEAM` that may push beside the App")
	return cmd
}
