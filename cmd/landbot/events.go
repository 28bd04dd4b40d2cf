package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"landbot/internal/server/admin"
)

func eventsCommand(file *configFile) *cobra.Command {
	o := newOperator(file)
	var (
		query  admin.EventQuery
		follow bool
	)
	cmd := &cobra.Command{
		Use:     "events",
		Short:   "Print the event log as JSON Lines, oldest first",
		Example: "  landbot events --follow --last 10 --kind landed,refused",
		Args:    cobra.NoArgs,
		RunE: o.run(func(cmd *cobra.Command, _ []string, client admin.Client) error {
			query.Repo = o.repo
			if !follow {
				return client.Events(cmd.Context(), query, cmd.OutOrStdout())
			}
			return client.Follow(cmd.Context(), query, cmd.OutOrStdout(), func() {
				fmt.Fprintln(cmd.ErrOrStderr(), "landbot: the server went away; waiting for it")
			})
		}),
	}
	o.register(cmd, "only the events of the repository of this `NAME`")
	flags := cmd.Flags()
	flags.StringVar(&query.Epic, "epic", "", "only the events of this `EPIC`")
	flags.StringSliceVar(&query.Kinds, "kind", nil, "only events of this `KIND` (repeatable, or with commas)")
	flags.Int64Var(&query.After, "after", 0, "start after the event with this `ID`")
	flags.IntVar(&query.Last, "last", 0, fmt.Sprintf("start with the last `N` events (at most %d)", admin.MaxEvents))
	flags.BoolVarP(&follow, "follow", "f", false, "go on with each new event, also across a restart of the server")
	completeFrom(cmd, "kind", admin.EventKinds)
	return cmd
}
