package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"landbot/internal/life"
	"landbot/internal/server/status"
)

// How much the overview shows before it folds the rest away.
const (
	shownNeeds        = 5
	shownRepos        = 8
	shownQueues       = 4
	shownChangedTests = 3
)

// overviewPage is everything, or one repository.
type overviewPage struct {
	frame
	status.Status
	Now time.Time // both of the above have one

	ManyRepos                       bool
	TopNeeds, OtherNeeds            []needCard
	TopRepos, OtherRepos            []status.RepoStatus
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
	query := status.Query{Repo: repoIn(r), State: r.URL.Query().Get("state"), Page: number}
	current, err := status.Load(r.Context(), s.db.Reader, s.repos(), query, now)
	if err != nil {
		return nil, err
	}
	trends, err := status.LoadTrends(r.Context(), s.db.Reader, current.Repos, now)
	if err != nil {
		return nil, err
	}
	p := overviewPage{
		frame: frame{Title: "Overview", Now: now}, Status: current, Now: now, ManyRepos: len(current.Repos) > 1,
		State: query.State, Plots: plotsOf(trends), Tiles: tilesOf(current, trends),
	}
	if query.Repo != "" {
		p.Title, p.Repo = current.Repos[0].Name, current.Repos[0].Name
	}
	if len(current.Needs) > 0 {
		p.Title = fmt.Sprintf("(%d) %s", len(current.Needs), p.Title)
	}
	p.TopNeeds, p.OtherNeeds = split(cardsOf(current.Needs, now, p.ManyRepos), shownNeeds)
	p.TopRepos, p.OtherRepos = split(current.Repos, shownRepos)
	p.ChangedTests, p.OtherChangedTests = split(trends.ChangedTests, shownChangedTests)
	p.addChains()
	p.addLinks()
	return p, nil
}

func split[T any](all []T, n int) (first, rest []T) {
	n = min(n, len(all))
	return all[:n], all[n:]
}

func tilesOf(s status.Status, trends status.Trends) []tile {
	count := s.Counts
	needs := tile{Label: "Needs you", Count: len(s.Needs), Note: "nothing waits on you", Link: "#needs", Tone: "calm"}
	if len(s.Needs) > 0 {
		needs.Note, needs.Tone = kinds(s.Needs), "waiting"
	}
	stuck := tile{
		Label: "Stuck", Count: count[status.Blocked] + count[status.Waiting] + count[status.Returned] + count[status.Reverted] + count[status.Dropped],
		Note: cmp.Or(tally(count, status.Blocked, status.Waiting, status.Returned, status.Reverted, status.Dropped), "nothing is held up"),
		Link: "#epics", Tone: "calm",
	}
	if stuck.Count > 0 {
		stuck.Tone = "returned"
	}
	landed := tile{Label: "Landed today", Count: trends.Days[len(trends.Days)-1].Landed, Note: "since midnight UTC", Link: "?state=landed#epics", Tone: "landed"}
	if len(trends.Waits) > 0 {
		landed.Note = "typically " + span(trends.Median()) + " after READY"
	}
	return []tile{
		needs,
		{
			Label: "Landing", Count: count[status.Testing] + count[status.Queued], Link: "#queue", Tone: "testing",
			Note: cmp.Or(tally(count, status.Testing, status.Queued), "the queue is empty"),
		},
		stuck, landed,
	}
}

// addChains draws every branch of a single repository, and among many only those with a queue.
func (p *overviewPage) addChains() {
	for _, repo := range p.Repos {
		for _, branch := range repo.Branches {
			switch {
			case p.ManyRepos && len(branch.Queue) == 0:
			case p.ManyRepos && len(p.Chains) == shownQueues:
				p.OtherChains++
			default:
				p.Chains = append(p.Chains, chainOf(repo, branch))
			}
		}
	}
}

func (p *overviewPage) addLinks() {
	link := func(state string, page int) string {
		query := url.Values{}
		if state != "" {
			query.Set("state", state)
		}
		if page > 1 {
			query.Set("page", strconv.Itoa(page))
		}
		return "?" + query.Encode() + "#epics"
	}
	p.Filters = []filter{{Label: "all", Link: link("", 1), Current: p.State == ""}}
	for _, state := range status.States {
		if current := string(state) == p.State; current || p.Counts[state] > 0 || state == status.Landed {
			p.Filters = append(p.Filters, filter{Label: string(state), Link: link(string(state), 1), Count: p.Counts[state], Current: current})
		}
	}
	if p.Page > 1 {
		p.Previous = link(p.State, p.Page-1)
	}
	if p.More {
		p.Next = link(p.State, p.Page+1)
	}
}
