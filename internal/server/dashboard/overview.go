package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol/quote"
	"landbot/internal/report"
	"landbot/internal/server/admin"
	"landbot/internal/server/status"
	"landbot/internal/store"
)

// How much the overview shows before it folds the rest away.
const (
	shownNeeds        = 5
	shownRepos        = 8
	shownQueues       = 4
	shownChangedTests = 3
	shownFlakes       = 3
	shownWorkers      = 5
)

// overviewPage is everything, or one repository.
type overviewPage struct {
	frame
	status.Status
	Now time.Time // both of the above have one

	ManyRepos                       bool
	TopNeeds, OtherNeeds            []needCard
	TopRepos, OtherRepos            []repoRow
	TopFlakes, OtherFlakes          []admin.Flake
	TopWorkers, OtherWorkers        []status.WorkerCounts
	ChangedTests, OtherChangedTests []life.Request
	Tiles                           []tile
	Chains                          []chain
	OtherChains                     int
	Filters                         []filter
	State                           string
	Previous, Next                  string
	Plots                           plots
}

func (overviewPage) template() string { return "overview.html" }

// tile is one of the figures at the top.
type tile struct {
	Label, Note, Link, Tone string
	Count                   int
}

// filter links to the epics in one state.
type filter struct {
	Label, Link string
	Count       int
	Current     bool
}

// repoRow is a repository in the list. Its link keeps the page's filter.
type repoRow struct {
	status.RepoStatus
	Filter string
}

// needCard is a need as a page shows it.
type needCard struct {
	status.Need
	Now      time.Time
	ShowRepo bool
}

func cardsOf(needs []status.Need, now time.Time, showRepo bool) []needCard {
	cards := make([]needCard, len(needs))
	for i, need := range needs {
		cards[i] = needCard{need, now, showRepo || need.Epic == ""}
	}
	return cards
}

func (s site) overview(r *http.Request, now time.Time) (page, error) {
	number, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("page"), "1"))
	if err != nil {
		return nil, fmt.Errorf("%w: page must be a number", status.ErrBadQuery)
	}
	query := status.Query{Repo: repoIn(r), State: strings.ToLower(r.URL.Query().Get("state")), Search: quote.OneLine(r.URL.Query().Get("q")), Page: number}
	current, err := status.Load(r.Context(), s.db.Reader, s.repos(), query, now)
	if err != nil {
		return nil, err
	}
	trends, err := status.LoadTrends(r.Context(), s.db.Reader, current.Repos, now)
	if err != nil {
		return nil, err
	}
	recorded, err := store.Flakes.All(r.Context(), s.db.Reader)
	if err != nil {
		return nil, err
	}
	p := overviewPage{
		frame: frame{Title: "Overview", Now: now, Search: query.Search}, Status: current, Now: now, ManyRepos: len(current.Repos) > 1,
		State: query.State, Plots: plotsOf(trends),
	}
	if query.Repo != "" {
		p.Title, p.Repo = current.Repos[0].Name, current.Repos[0].Name
	}
	if len(current.Needs) > 0 {
		p.Title = fmt.Sprintf("(%d) %s", len(current.Needs), p.Title)
	}
	p.TopNeeds, p.OtherNeeds = split(cardsOf(current.Needs, now, p.ManyRepos), shownNeeds)
	p.TopFlakes, p.OtherFlakes = split(admin.FlakesOf(s.config(), recorded, p.Repo, now).Flakes, shownFlakes)
	p.TopWorkers, p.OtherWorkers = split(trends.Workers, shownWorkers)
	p.ChangedTests, p.OtherChangedTests = split(trends.ChangedTests, shownChangedTests)
	p.addTiles(trends)
	p.addChains()
	p.addLinks()
	return p, nil
}

func split[T any](all []T, n int) (first, rest []T) {
	n = min(n, len(all))
	return all[:n], all[n:]
}

// addTiles links each total to all that it counts, whatever the page is narrowed to.
func (p *overviewPage) addTiles(trends status.Trends) {
	section := func(id string) string {
		if p.Search != "" {
			return "?#" + id // a search hides it
		}
		return "#" + id
	}
	totals := p.Totals
	needs := tile{Label: "Needs you", Count: totals.NeedsYou, Note: "nothing waits on you", Link: section("needs"), Tone: "calm"}
	if needs.Count > 0 {
		needs.Note, needs.Tone = kinds(p.Needs), "waiting"
	}
	landing := tile{
		Label: "Landing", Count: totals.Landing, Link: section("queue"), Tone: "testing",
		Note: cmp.Or(tally(p.Counts, status.Landing.Members()...), "the queue is empty"),
	}
	stuck := tile{
		Label: "Stuck", Count: totals.Stuck, Link: "?state=stuck#epics", Tone: "calm",
		Note: cmp.Or(tally(p.Counts, status.Stuck.Members()...), "nothing is held up"),
	}
	if stuck.Count > 0 {
		stuck.Tone = "returned"
	}
	landed := tile{Label: "Landed today", Count: totals.LandedToday, Note: "since midnight UTC", Link: "?state=landed#epics", Tone: "landed"}
	if len(trends.Waits) > 0 {
		landed.Note = "typically " + report.Span(trends.Median()) + " after READY"
	}
	p.Tiles = []tile{needs, landing, stuck, landed}
}

// addChains draws every branch of a single repository, and among many only those with a queue.
func (p *overviewPage) addChains() {
	for _, repo := range p.Repos {
		for _, branch := range repo.Branches {
			switch {
			case p.ManyRepos && len(branch.Queue)+len(branch.Suspects)+len(branch.Blamed) == 0:
			case p.ManyRepos && len(p.Chains) == shownQueues:
				p.OtherChains++
			default:
				p.Chains = append(p.Chains, chainOf(repo, branch, p.Now, p.filter()))
			}
		}
	}
}

// link leads to a page of the epics in a state, under the same search.
func (p *overviewPage) link(state string, page int) string {
	query := url.Values{}
	if state != "" {
		query.Set("state", state)
	}
	if p.Search != "" {
		query.Set("q", p.Search)
	}
	if page > 1 {
		query.Set("page", strconv.Itoa(page))
	}
	return "?" + query.Encode() + "#epics"
}

// filter is what follows a repository's address to keep the page's search and state.
func (p *overviewPage) filter() string {
	if p.State == "" && p.Search == "" {
		return ""
	}
	return p.link(p.State, 1)
}

func (p *overviewPage) addLinks() {
	var repos []repoRow
	for _, repo := range p.Repos {
		repos = append(repos, repoRow{repo, p.filter()})
	}
	p.TopRepos, p.OtherRepos = split(repos, shownRepos)
	p.Filters = []filter{{Label: "all", Link: p.link("", 1), Current: p.State == ""}}
	for _, state := range status.Filters {
		shown := filter{Label: string(state), Link: p.link(string(state), 1), Current: string(state) == p.State}
		if p.Search == "" { // the counts are those of all epics
			shown.Count = p.Count(state)
		}
		if shown.Current || p.Counts[state] > 0 || state == status.Landed {
			p.Filters = append(p.Filters, shown)
		}
	}
	if p.Page > 1 {
		p.Previous = p.link(p.State, p.Page-1)
	}
	if p.More {
		p.Next = p.link(p.State, p.Page+1)
	}
}
