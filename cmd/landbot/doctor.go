package main

import (
	"errors"

	"github.com/spf13/cobra"

	"landbot/internal/cli/doctor"
	"landbot/internal/cli/reponame"
)

func doctorCommand(file *configFile) *cobra.Command {
	var (
		options   doctor.Options
		publicURL string
		asJSON    bool
	)
	cmd := &cobra.Command{
		Use:   "doctor [GIT_DIR]",
		Short: "Check the whole set-up, and print the fix for each fault",
		Long: "Check the config, git, keys, database, sandbox and forges and, given a repository's git directory,\n" +
			"its hook. It needs no running server and changes nothing. Exits 1 if any check fails.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				if options.GitDir != "" {
					return errors.New("name the git directory as an argument or with --git-dir, not both")
				}
				options.GitDir = args[0]
			}
			results, err := doctor.Run(cmd.Context(), file, options, publicURL)
			if err == nil {
				err = doctor.Print(cmd.OutOrStdout(), results, asJSON)
			}
			if err == nil && !doctor.Healthy(results) {
				return exitStatus(exitRefused)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&options.GitDir, "git-dir", "", "also check the hook in this `GIT_DIR`")
	cmd.Flags().StringVar(&options.Repo, "repo", "", "check only the repository of this `NAME`")
	cmd.Flags().StringVar(&publicURL, "url", "", "`URL` at which the forge reaches landbot (default public_url, or http://<listen>)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	_ = cmd.RegisterFlagCompletionFunc("repo", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return reponame.Configured(file), cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}
