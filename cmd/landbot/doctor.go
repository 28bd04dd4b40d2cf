package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"landbot/internal/cli/doctor"
	"landbot/internal/cli/reponame"
)

func doctorCommand(file *configFile) *cobra.Command {
	var (
		options           doctor.Options
		publicURL, gitDir string
		asJSON            bool
	)
	cmd := &cobra.Command{
		Use:   "doctor [GIT_DIR...]",
		Short: "Check the whole set-up, and print the fix for each fault",
		Long: "Check the config, git, keys, database, sandbox and forges, what a running server has met and, given git\n" +
			"directories or a forge's folder of them, their hooks. It needs no running server. With --rehearse it also\n" +
			"runs each gate on its branch; without, it changes nothing. Exits 1 if any check fails.",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case gitDir != "" && len(args) > 0:
				return errors.New("name the git directory as an argument or with --git-dir, not both")
			case gitDir != "":
				args = []string{gitDir}
			}
			if cmd.Flags().Changed("wait") && (!options.Rehearse || options.Patience <= 0) {
				return errors.New("--wait takes a positive duration, and goes with --rehearse")
			}
			options.GitDirs, options.Progress = args, cmd.ErrOrStderr()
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
	cmd.Flags().StringVar(&gitDir, "git-dir", "", "also check the hook in this `GIT_DIR`")
	cmd.Flags().StringVar(&options.Repo, "repo", "", "check only the repository of this `NAME`")
	cmd.Flags().StringVar(&publicURL, "url", "", "`URL` at which the forge reaches landbot (default public_url, or http://<listen>)")
	cmd.Flags().BoolVar(&options.Rehearse, "rehearse", false, "run each gate on its branch: push a real candidate, or run the command")
	cmd.Flags().DurationVar(&options.Patience, "wait", 5*time.Minute, "with --rehearse: how long a check may take to begin")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	_ = cmd.RegisterFlagCompletionFunc("repo", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return reponame.Configured(file), cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}
