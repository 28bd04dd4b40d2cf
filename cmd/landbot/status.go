package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"landbot/internal/server/admin"
	"landbot/internal/server/status"
)

func statusCommand(file *configFile) *cobra.Command {
	o := &operator{file: file}
	var (
		state         string
		limit         int
		asJSON, asTSV bool
	)
	cmd := &cobra.Command{
		Use:   "status [REPO]",
		Short: "Show what needs you, and where each epic stands",
		Args:  cobra.MaximumNArgs(1),
		RunE: o.run(func(cmd *cobra.Command, args []string, client admin.Client) error {
			repo, err := o.repoOf(args)
			if err != nil {
				return err
			}
			if asTSV && !cmd.Flags().Changed("limit") {
				limit = 0
			}
			found, err := readStatus(cmd.Context(), client, status.Query{Repo: repo, State: state}, limit)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(found)
			}
			if found.More {
				defer fmt.Fprintln(cmd.ErrOrStderr(), "There are more epics; --limit 0 lists them all.")
			}
			if asTSV {
				return admin.TSV(cmd.OutOrStdout(), found.Epics)
			}
			return admin.Table(cmd.OutOrStdout(), found)
		}),
	}
	o.register(cmd, "show only the repository of this `NAME`")
	cmd.ValidArgsFunction = o.completeRepo
	cmd.Flags().StringVar(&state, "state", "", "list only the epics in this `STATE`")
	cmd.Flags().IntVar(&limit, "limit", status.DefaultPerPage, "list at most `N` epics, the active ones first; 0, as with --tsv, lists all")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&asTSV, "tsv", false, "print a header and a tab-separated line for each epic")
	cmd.MarkFlagsMutuallyExclusive("json", "tsv")
	completeFrom(cmd, "state", status.States)
	return cmd
}

// readStatus joins as many pages as it takes to list limit epics; zero is all.
func readStatus(ctx context.Context, client admin.Client, query status.Query, limit int) (status.Status, error) {
	if limit < 0 {
		return status.Status{}, errors.New("--limit must not be negative")
	}
	query.Page, query.PerPage = 1, min(cmp.Or(limit, status.MaxPerPage), status.MaxPerPage)
	all, err := client.Status(ctx, query)
	for err == nil && all.More && (limit == 0 || len(all.Epics) < limit) {
		query.Page++
		var next status.Status
		next, err = client.Status(ctx, query)
		all.Epics, all.More = append(all.Epics, next.Epics...), next.More
	}
	if limit > 0 && len(all.Epics) > limit {
		all.Epics, all.More = all.Epics[:limit], true
	}
	return all, err
}
