package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"landbot/internal/cli/operations"
	"landbot/internal/server/admin"
)

func cancelCommand(file *configFile) *cobra.Command {
	o := newOperator(file)
	var reason string
	cmd := &cobra.Command{
		Use:     "cancel EPIC",
		Short:   "Withdraw an epic's open READY",
		Long:    "Withdraw an epic's open READY. A push that has begun finishes, and a new READY line starts afresh.",
		Example: `  landbot cancel wc-3 --reason "wc-4 replaces it"`,
		Args:    cobra.ExactArgs(1),
		RunE: o.run(func(cmd *cobra.Command, args []string, client admin.Client) error {
			return operations.Cancel(cmd.Context(), cmd.OutOrStdout(), client, admin.Cancel{Repo: o.repo, Epic: args[0], Reason: reason})
		}),
	}
	o.register(cmd, "the repository's `NAME`, if several have this epic open")
	cmd.Flags().StringVar(&reason, "reason", "", fmt.Sprintf("why, as `TEXT` for the reply and the event log; at most %d characters", admin.MaxReason))
	return cmd
}
