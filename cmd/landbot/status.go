package main

import (
	"github.com/spf13/cobra"

	"landbot/internal/cli/operations"
	"landbot/internal/server/admin"
	"landbot/internal/server/status"
)

func statusCommand(file *configFile) *cobra.Command {
	o := newOperator(file)
	var options operations.StatusOptions
	cmd := &cobra.Command{
		Use:   "status [REPO]",
		Short: "Show what needs you, and where each epic stands",
		Args:  cobra.MaximumNArgs(1),
		RunE: o.run(func(cmd *cobra.Command, args []string, client admin.Client) (err error) {
			if options.Repo, err = o.repoOf(args); err != nil {
				return err
			}
			if options.TSV && !cmd.Flags().Changed("limit") {
				options.Limit = 0
			}
			return operations.Status(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), client, options)
		}),
	}
	o.register(cmd, "show only the repository of this `NAME`")
	cmd.ValidArgsFunction = o.completeRepo
	cmd.Flags().StringVar(&options.State, "state", "", "list only the epics in this `STATE`")
	cmd.Flags().StringVar(&options.Search, "search", "", "list only the epics whose id, title, worker or number hold these `WORDS`")
	cmd.Flags().IntVar(&options.Limit, "limit", status.DefaultPerPage, "list at most `N` epics, the active ones first; 0, as with --tsv, lists all")
	cmd.Flags().BoolVar(&options.JSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&options.TSV, "tsv", false, "print a header and a tab-separated line for each epic")
	cmd.MarkFlagsMutuallyExclusive("json", "tsv")
	completeFrom(cmd, "state", status.Filters)
	return cmd
}
