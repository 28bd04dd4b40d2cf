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

// proofColumn is left out of the table unless a landing has a proof.
const proofColumn = 6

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
	proved := slices.ContainsFunc(entries, func(entry audit.Entry) bool { return recordIn(entry).Proof != nil })
	row := func(cells ...string) {
		if !proved {
			cells = slices.Delete(cells, proofColumn, proofColumn+1)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("COMMIT", "TIME (UTC)", "RECORD", "KIND", "EPIC", "BY", "PROOF", "SUBJECT")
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
		r := recordIn(entry)
		cell := func(text string) string { return cmp.Or(withoutControls(text), "-") }
		row(entry.Commit.Short(), entry.Time.Format(time.DateTime),
			state, cell(string(r.Kind)), cell(r.Epic), cell(r.By), cell(r.Proof.Trailer()), cell(entry.Subject))
	}
	return table.Flush()
}

func recordIn(entry audit.Entry) *record.Record {
	return cmp.Or(entry.Record, entry.Claimed, &record.Record{})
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
