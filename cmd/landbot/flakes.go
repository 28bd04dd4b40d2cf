package main

import (
	"github.com/spf13/cobra"

	"landbot/internal/server/admin"
)

func flakesCommand(file *configFile) *cobra.Command {
	o := newOperator(file)
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "flakes [REPO]",
		Short: "List the tests that failed and then passed on one tree, the most costly first",
		Args:  cobra.MaximumNArgs(1),
		RunE: o.run(func(cmd *cobra.Command, args []string, client admin.Client) error {
			repo, err := o.repoOf(args)
			if err != nil {
				return err
			}
			return o.Flakes(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), client, repo, asJSON)
		}),
	}
	o.register(cmd, "list only those of the repository of this `NAME`")
	cmd.ValidArgsFunction = o.completeRepo
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}
