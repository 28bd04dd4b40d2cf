package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"landbot/internal/server/admin"
)

func cancelCommand(file *configFile) *cobra.Command {
	o := &operator{file: file}
	cmd := &cobra.Command{
		Use:   "cancel EPIC",
		Short: "Withdraw an epic's open READY",
		Long:  "Withdraw an epic's open READY. A push that has begun finishes, and a new READY line starts afresh.",
		Args:  cobra.ExactArgs(1),
		RunE: o.run(func(cmd *cobra.Command, args []string, client admin.Client) error {
			cancelled, err := client.Cancel(cmd.Context(), admin.Cancel{Repo: o.repo, Epic: args[0]})
			for _, sha := range cancelled.SHAs {
				fmt.Fprintf(cmd.OutOrStdout(), "%s: the READY of %s at %s is withdrawn.\n", cancelled.Repo, cancelled.Epic, sha.Short())
			}
			return err
		}),
	}
	o.register(cmd, "the repository's `NAME`, if several have this epic open")
	return cmd
}
