package main

import (
	"github.com/spf13/cobra"

	"landbot/internal/cli/operations"
	"landbot/internal/server/admin"
)

func whyCommand(file *configFile) *cobra.Command {
	o := newOperator(file)
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "why EPIC",
		Short: "Say why an epic is not on its branch, and who can change that",
		Args:  cobra.ExactArgs(1),
		RunE: o.run(func(cmd *cobra.Command, args []string, client admin.Client) error {
			return operations.Why(cmd.Context(), cmd.OutOrStdout(), client, o.repo, args[0], asJSON)
		}),
	}
	o.register(cmd, "look only in the repository of this `NAME`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}
