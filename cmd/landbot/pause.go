package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"landbot/internal/server/admin"
)

func pauseCommand(file *configFile) *cobra.Command {
	o := &operator{file: file}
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
				if order.Until, err = parseUntil(until, time.Now()); err != nil {
					return err
				}
			}
			paused, err := client.Pause(cmd.Context(), order)
			end := "`landbot resume`"
			if !paused.Until.IsZero() {
				end = paused.Until.Local().Format("2006-01-02 15:04:05 MST")
			}
			for _, repo := range paused.Repos {
				fmt.Fprintf(cmd.OutOrStdout(), "%s is paused until %s.\n", repo, end)
			}
			for _, repo := range paused.Kept {
				fmt.Fprintln(cmd.OutOrStdout(), repo, "is paused already, and keeps that pause.")
			}
			return err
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

// parseUntil reads a time in now's zone. A bare time of day is its next occurrence.
func parseUntil(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	clock, err := time.Parse("15:04", text)
	if err != nil {
		return time.Time{}, fmt.Errorf("--until %q is not a time like 17:30, 2030-01-31 or 2030-01-31T17:30:00Z; for a duration, use --for", text)
	}
	at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
	if !at.After(now) {
		at = at.AddDate(0, 0, 1)
	}
	return at, nil
}

func resumeCommand(file *configFile) *cobra.Command {
	o := &operator{file: file}
	cmd := &cobra.Command{
		Use:   "resume [REPO]",
		Short: "Land again, in one repository or in all",
		Args:  cobra.MaximumNArgs(1),
		RunE: o.run(func(cmd *cobra.Command, args []string, client admin.Client) error {
			repo, err := o.repoOf(args)
			if err != nil {
				return err
			}
			resumed, err := client.Resume(cmd.Context(), admin.Resume{Repo: repo})
			if err == nil && len(resumed.Repos) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "Nothing was paused.")
			}
			for _, repo := range resumed.Repos {
				fmt.Fprintln(cmd.OutOrStdout(), repo, "is resumed.")
			}
			return err
		}),
	}
	o.register(cmd, "resume only the repository of this `NAME`")
	cmd.ValidArgsFunction = o.completeRepo
	return cmd
}
