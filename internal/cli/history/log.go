package history

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"landbot/internal/cli/configfile"
	"landbot/internal/record"
	"landbot/internal/record/audit"
)

// Log prints a branch's landings, newest first. Remarks on the list go to notes.
func Log(ctx context.Context, out, notes io.Writer, file *configfile.File, o Options) error {
	c, err := o.open(ctx, file)
	if err != nil {
		return err
	}
	entries, err := c.history(ctx, c.branches[0])
	if err != nil {
		return err
	}
	slices.Reverse(entries)
	keyless := len(c.settings.Keys) == 0
	if len(entries) == 0 {
		fmt.Fprintln(notes, c.branches[0].name, "has no landing to list.")
		return nil
	}
	if keyless {
		fmt.Fprintln(notes, "These records are not verified: there is no config, and no --key FILE.")
	}
	if !o.JSON {
		return printLandingLog(out, entries, keyless)
	}
	for _, entry := range entries {
		if err := json.NewEncoder(out).Encode(entry); err != nil {
			return err
		}
	}
	return nil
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

// withoutControls keeps a stranger's commit subject from steering the terminal.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
