package admin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"landbot/internal/checks/testreport"
	"landbot/internal/config"
	"landbot/internal/protocol/quote"
	"landbot/internal/store/flakes"
)

// Flakes lists flaky tests, the most costly first.
type Flakes struct {
	Flakes  []Flake `json:"flakes"`
	Reports bool    `json:"reports"` // one of the repositories has gate.reports, without which no flake shows
}

// Flake is one test on one branch.
type Flake struct {
	Repo string `json:"repo"`
	flakes.Flake
	Quarantined bool `json:"quarantined"`
}

// Flakes reads the server's flakes. An empty repo means all.
func (c Client) Flakes(ctx context.Context, repo string) (Flakes, error) {
	return call[Flakes](ctx, c, http.MethodGet, "flakes", url.Values{"repo": {repo}}, nil)
}

// FlakesOf lists what is recorded of one repository or, if repo is empty, of all.
func FlakesOf(cfg *config.Config, recorded map[string][]flakes.Flake, repo string, now time.Time) Flakes {
	if repo != "" {
		recorded = map[string][]flakes.Flake{repo: recorded[repo]}
	}
	return Flakes{
		Flakes: listFlakes(recorded, now, func(flake Flake) bool {
			entry := cfg.Find(flake.Repo, flake.Branch)
			return entry != nil && entry.Gate != nil && testreport.Listed(entry.Gate.Quarantine, flake.Test)
		}),
		Reports: slices.ContainsFunc(cfg.Repos, func(entry config.Repo) bool {
			return (repo == "" || entry.Governs(repo)) && entry.Gate != nil && !entry.Gate.Reports.Empty()
		}),
	}
}

// Plus adds another list. For a test that both have, f says whether it is quarantined.
func (f Flakes) Plus(other Flakes, now time.Time) Flakes {
	key := func(flake Flake) [3]string { return [3]string{flake.Repo, flake.Branch, flake.Test} }
	recorded, quarantined := map[string][]flakes.Flake{}, map[[3]string]bool{}
	for _, flake := range slices.Concat(other.Flakes, f.Flakes) {
		recorded[flake.Repo], quarantined[key(flake)] = append(recorded[flake.Repo], flake.Flake), flake.Quarantined
	}
	return Flakes{Flakes: listFlakes(recorded, now, func(flake Flake) bool { return quarantined[key(flake)] }), Reports: f.Reports || other.Reports}
}

func listFlakes(recorded map[string][]flakes.Flake, now time.Time, isQuarantined func(Flake) bool) []Flake {
	all := []Flake{}
	for repo, list := range recorded {
		for _, sum := range flakes.Sum(now, list) {
			flake := Flake{Repo: repo, Flake: sum}
			flake.Quarantined = isQuarantined(flake)
			all = append(all, flake)
		}
	}
	slices.SortFunc(all, func(a, b Flake) int { return cmp.Or(flakes.ByCost(a.Flake, b.Flake), cmp.Compare(a.Repo, b.Repo)) })
	return all
}

// FlakeTable writes the list for a terminal, and says how to quarantine the worst that is not yet.
func FlakeTable(out io.Writer, found Flakes, now time.Time) error {
	if len(found.Flakes) == 0 {
		return noFlakes(out, found.Reports)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COST\tTIMES\tLAST SEEN\tQUARANTINED\tREPO\tBRANCH\tTEST")
	for _, flake := range found.Flakes {
		quarantined := "no"
		if flake.Quarantined {
			quarantined = "yes"
		}
		fmt.Fprintf(table, "%s\t%d\t%s ago\t%s\t%s\t%s\t%s\n",
			flake.Cost(), flake.Times, age(now.Sub(flake.Last)), quarantined, quote.OneLine(flake.Repo), quote.OneLine(flake.Branch), flake.Name())
	}
	if at := slices.IndexFunc(found.Flakes, func(flake Flake) bool { return !flake.Quarantined }); at >= 0 {
		worst := found.Flakes[at]
		fmt.Fprintf(table, "\nTo let a test fail without failing the gate, list it under `gate` in the config's entry for %s:\n\n    quarantine: [%s]\n",
			quote.OneLine(worst.Repo), strconv.Quote(worst.Test))
	}
	return table.Flush()
}

func noFlakes(out io.Writer, reports bool) error {
	text := fmt.Sprintf("No flakes were recorded in the last %d days.\n", flakes.Lifetime/(24*time.Hour))
	if !reports {
		text += "To see one, landbot needs `gate.reports` in the config: the files in which `gate.command` says how each test ended.\n"
	}
	_, err := io.WriteString(out, text)
	return err
}
