package main

import (
	"time"

	"github.com/spf13/cobra"

	"landbot/internal/cli/operations"
	"landbot/internal/server/admin"
)

func pauseCommand(file *configFile) *cobra.Command {
	o := newOperator(file)
	var (
		order admin.Pause
		until string
	)
	cmd := &cobra.Command{
		Use:   "pause [REPO]",
		Short: "Stop landing, in one repository or in all",
		Long: "Stop landing, in one repository or in all. A push that has begun finishes.\n" +
			"READY lines are still checked and answered, and land after `landbot resume`.",
		Example: `  landbot pause acme/wordcount --reason "release freeze" --for 2h`,
		Args:    cobra.MaximumNArgs(1),
		RunE: o.run(func(cmd *cobra.Command, args []string, client admin.Client) (err error) {
			if order.Repo, err = o.repoOf(args); err != nil {
				return err
			}
			if cmd.Flags().Changed("until") {
				if order.Until, err = operations.ParseUntil(until, time.Now()); err != nil {
					return err
				}
			}
			return operations.Pause(cmd.Context(), cmd.OutOrStdout(), client, order)
		}),
	}
	o.register(cmd, "pause only the repository of this `NAME`")
	cmd.ValidArgsFunction = o.completeRepo
	cmd.Flags().StringVar(&order.Reason, "reason", "", "why, as `TEXT` for the status and the dashboard")
	cmd.Flags().StringVar(&order.For, "for", "", "resume after this `DURATION`, such as 90m or 48h")
	cmd.Flags().StringVar(&until, "until", "", "resume at this `TIME`: 17:30, 2030-01-31, \"2030-01-31 17:30\" (all local) or RFC 3339")
	cmd.MarkFlagsMutuallyExclusive("for", "until")
	return cmd
}

func resumeCommand(file *configFile) *cobra.Command {
	o := newOperator(file)
	cmd := &cobra.Command{
		Use:   "resume [REPO]",
		Short: "Land again, in one repository or in all",
		Args:  cobra.MaximumNArgs(1),
		RunE: o.run(func(cmd *cobra.Command, args []string, client admin.Client) error {
			repo, err := o.repoOf(args)
			if err != nil {
				return err
			}
			return operations.Resume(cmd.Context(), cmd.OutOrStdout(), client, repo)
		}),
	}
	o.register(cmd, "resume only the repository of this `NAME`")
	cmd.ValidArgsFunction = o.completeRepo
	return cmd
}
