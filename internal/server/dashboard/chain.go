package dashboard

import (
	"fmt"
	"time"

	"landbot/internal/server/status"
)

// shownMerges is how much of a queue is drawn.
const shownMerges = 64

// chain is a branch's queue as it is drawn: a column for each merge, and under the columns a bar for each
// prefix that the gate has run or is running.
type chain struct {
	status.BranchStatus
	Repo   status.RepoStatus
	Links  []link
	Hidden int
	Now    time.Time
	Filter string // of the page
}

// link is one column of a chain.
type link struct {
	status.Entry
	Bars []segment // the longest prefix first, so that the bars that have ended leave no gap
}

// segment is the part of a prefix's bar that lies under one merge.
type segment struct {
	Trial status.Trial
	Label string // set on the last segment only
}

var trialLabels = map[status.Trial]string{
	status.Running: "testing", status.Green: "passed", status.Red: "failed", status.Inconclusive: "no verdict",
}

func chainOf(repo status.RepoStatus, branch status.BranchStatus, now time.Time, filter string) chain {
	shown, hidden := split(branch.Queue, shownMerges)
	c := chain{BranchStatus: branch, Repo: repo, Hidden: len(hidden), Now: now, Filter: filter}
	for i, entry := range shown {
		column := link{Entry: entry}
		for end := len(shown) - 1; end >= i; end-- {
			bar := segment{Trial: shown[end].Trial}
			if bar.Trial == "" {
				continue
			}
			if end == i {
				bar.Label = trialLabels[bar.Trial] + " 1"
				if i > 0 {
					bar.Label += fmt.Sprintf("–%d", i+1)
				}
			}
			column.Bars = append(column.Bars, bar)
		}
		c.Links = append(c.Links, column)
	}
	return c
}
