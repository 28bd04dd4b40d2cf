package operations

import (
	"context"
	"fmt"
	"io"
	"time"

	"landbot/internal/server/admin"
)

// Pause stops landing, and says until when.
func Pause(ctx context.Context, out io.Writer, client admin.Client, order admin.Pause) error {
	paused, err := client.Pause(ctx, order)
	end := "`landbot resume`"
	if !paused.Until.IsZero() {
		end = paused.Until.Local().Format("2006-01-02 15:04:05 MST")
	}
	for _, repo := range paused.Repos {
		fmt.Fprintf(out, "%s is paused until %s.\n", repo, end)
	}
	for _, repo := range paused.Kept {
		fmt.Fprintln(out, repo, "is paused already, and keeps that pause.")
	}
	return err
}

// ParseUntil reads a time in now's zone. A bare time of day is its next occurrence.
func ParseUntil(text string, now time.Time) (time.Time, error) {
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

// Resume ends the pause of a repository or, if repo is empty, of all.
func Resume(ctx context.Context, out io.Writer, client admin.Client, repo string) error {
	resumed, err := client.Resume(ctx, admin.Resume{Repo: repo})
	if err == nil && len(resumed.Repos) == 0 {
		fmt.Fprintln(out, "Nothing was paused.")
	}
	for _, repo := range resumed.Repos {
		fmt.Fprintln(out, repo, "is resumed.")
	}
	return err
}

// Cancel withdraws an epic's open requests.
func Cancel(ctx context.Context, out io.Writer, client admin.Client, order admin.Cancel) error {
	cancelled, err := client.Cancel(ctx, order)
	for _, sha := range cancelled.SHAs {
		fmt.Fprintf(out, "%s: the READY of %s at %s is withdrawn.\n", cancelled.Repo, cancelled.Epic, sha.Short())
	}
	return err
}
