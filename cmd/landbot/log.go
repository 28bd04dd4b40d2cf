package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"landbot/internal/record"
	"landbot/internal/record/audit"
)

func logCommand(file *configFile) *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "log [BRANCH]",
		Short: "List a branch's landings, newest first, offline",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			clone, err := flags.open(cmd.Context(), file, args)
			if err != nil {
				return err
			}
			entries, err := clone.history(cmd.Context(), clone.branches[0])
			if err != nil {
				return err
			}
			slices.Reverse(entries)
			keyless := len(clone.settings.Keys) == 0
			if len(entries) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), clone.branches[0].name, "has no landing to list.")
				return nil
			}
			if keyless {
				fmt.Fprintln(cmd.ErrOrStderr(), "These records are not verified: there is no config, and no --key FILE.")
			}
			if !flags.json {
				return printLandingLog(cmd.OutOrStdout(), entries, keyless)
			}
			for _, entry := range entries {
				if err := json.NewEncoder(cmd.OutOrStdout()).Encode(entry); err != nil {
					return err
				}
			}
			return nil
		},
	}
	flags.register(cmd)
	return cmd
}

func printLandingLog(out io.Writer, entries []audit.Entry, keyless bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COMMIT\tTIME (UTC)\tRECORD\tKIND\tEPIC\tBY\tSUBJECT")
	for _, entry := range entries {
		state := "valid"
		switch {
		case entry.Record != nil:
		case entry.Problem == record.ErrNoRecord.Error():
			state = "NONE"
		case keyless:
			state = "unverified"
		default:
			state = "INVALID"
		}
		r := cmp.Or(entry.Record, entry.Claimed, &record.Record{})
		cell := func(text string) string { return cmp.Or(withoutControls(text), "-") }
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", entry.Commit.Short(), entry.Time.Format(time.DateTime),
			state, cell(string(r.Kind)), cell(r.Epic), cell(r.By), cell(entry.Subject))
	}
	return table.Flush()
}
