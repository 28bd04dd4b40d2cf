package admin

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"landbot/internal/protocol/quote"
	"landbot/internal/report"
	"landbot/internal/server/status"
)

// Table writes a status for a terminal: the totals, what needs a person, then a row for each epic.
func Table(out io.Writer, s status.Status) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = quote.OneLine(cell)
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	totals := s.Totals
	row(fmt.Sprintf("Needs you %d · Landing %d · Stuck %d · Landed today %d", totals.NeedsYou, totals.Landing, totals.Stuck, totals.LandedToday))
	row()
	if len(s.Needs) > 0 {
		row("Needs you:")
		for _, need := range s.Needs {
			row("", string(need.Kind), need.Repo+" "+cmp.Or(string(need.Epic), need.Branch), quote.Clip(need.Message, 200))
			row("", "", "", strings.TrimSpace(need.Fix+" "+need.Command)+" "+need.URL)
		}
		row()
	}
	if len(s.Epics) == 0 {
		row("No epics to list in " + report.Count(len(s.Repos), "served repo") + ". One appears with its brief or its READY line.")
		return table.Flush()
	}
	row("REPO", "EPIC", "STATE", "FOR", "PULL", "WORKER", "DETAIL")
	for _, epic := range s.Epics {
		name, pull := string(epic.ID), "-"
		if s.HasBranches(epic.Repo) && epic.Branch != "" {
			name += " for " + epic.Branch
		}
		if epic.Number > 0 {
			pull = fmt.Sprint("#", epic.Number)
		}
		row(epic.Repo, name, string(epic.State), age(s.Now.Sub(epic.Since)), pull, cmp.Or(epic.Worker, "-"), quote.Clip(detail(epic), 80))
	}
	return table.Flush()
}

func detail(epic status.Epic) string {
	switch {
	case epic.Suspect:
		return "suspect"
	case epic.Position > 0 && epic.State != status.Waiting:
		return fmt.Sprint("position ", epic.Position)
	}
	return cmp.Or(checkNames(epic), epic.Reason, epic.Title)
}

func checkNames(epic status.Epic) string {
	var names []string
	for _, check := range epic.Checks {
		names = append(names, string(check))
	}
	return strings.Join(names, " ")
}

func age(since time.Duration) string {
	switch {
	case since < time.Minute:
		return fmt.Sprintf("%ds", max(0, since/time.Second))
	case since < 2*time.Hour:
		return fmt.Sprintf("%dm", since/time.Minute)
	case since < 48*time.Hour:
		return fmt.Sprintf("%dh", since/time.Hour)
	}
	return fmt.Sprintf("%dd", since/(24*time.Hour))
}

// TSV writes a header, and one line for each epic.
func TSV(out io.Writer, epics []status.Epic) error {
	var text strings.Builder
	text.WriteString("repo\tepic\tstate\tsince\tposition\tnumber\tsha\tworker\tsession\tchecks\ttitle\treason\tpull_url\n")
	for _, e := range epics {
		cells := []string{
			e.Repo, string(e.ID), string(e.State), e.Since.UTC().Format(time.RFC3339), positive(e.Position), positive(e.Number),
			string(e.SHA), e.Worker, e.Session, checkNames(e), e.Title, e.Reason, e.PullURL,
		}
		for i, cell := range cells {
			// A spreadsheet would run the cell as a formula, or let its quote swallow the next ones.
			cells[i] = quote.OneLine(cell)
			if strings.IndexAny(cells[i], `=+-@"`) == 0 {
				cells[i] = "'" + cells[i]
			}
		}
		text.WriteString(strings.Join(cells, "\t") + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func positive(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
