// Package status is the read model behind the dashboard, the API and `landbot status`. All of it
// is derived from the store on each call, at a cost that follows the open work and not the history.
package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"landbot/internal/protocol/quote"
	"landbot/internal/store"
)

// The bounds of a query.
const (
	DefaultPerPage = 50
	MaxPerPage     = 1000
	MaxPage        = 1_000_000
	MaxSearch      = 200 // characters
)

// The errors of a query that is the caller's fault.
var (
	ErrUnknownRepo = errors.New("no such repository is served")
	ErrUnknownEpic = errors.New("landbot has heard nothing of this epic")
	ErrBadQuery    = errors.New("bad query")
)

// Query narrows a status. Its zero value is the first page of everything.
type Query struct {
	Repo, State   string
	Search        string // as store.NewSearch takes it
	Page, PerPage int
}

// Load reads where the repositories stand.
func Load(ctx context.Context, db store.Reader, repos []Repo, query Query, now time.Time) (Status, error) {
	query, err := query.checked()
	if err != nil {
		return Status{}, err
	}
	if repos, err = Narrow(repos, query.Repo); err != nil {
		return Status{}, err
	}
	stored, err := read(ctx, db, repos, now)
	if err != nil {
		return Status{}, err
	}
	status := Status{Now: now, Counts: map[State]int{}, Repos: stored.statuses(), Page: query.Page, PerPage: query.PerPage}
	status.Needs = stored.needs(status.Repos)
	active := stored.rows(status.Repos)
	for _, epic := range active {
		status.Counts[epic.State]++
	}
	status.Totals = Totals{NeedsYou: len(status.Needs), Landing: status.Count(Landing), Stuck: status.Count(Stuck)}
	if status.Totals.LandedToday, err = db.LandedOn(ctx, names(repos), now); err != nil {
		return Status{}, err
	}
	status.Epics, status.More, err = page(ctx, db, names(repos), active, query)
	return status, err
}

// Count is how many active epics a query for a state finds.
func (s Status) Count(state State) (count int) {
	for _, member := range state.Members() {
		count += s.Counts[member]
	}
	return count
}

// HasBranches reports whether landbot lands on several of a repository's branches.
func (s Status) HasBranches(repo string) bool {
	return slices.ContainsFunc(s.Repos, func(other RepoStatus) bool { return other.Name == repo && len(other.Branches) > 1 })
}

// Narrow is the repository of a name, or all if that is empty.
func Narrow(repos []Repo, name string) ([]Repo, error) {
	if name == "" {
		return repos, nil
	}
	at := slices.IndexFunc(repos, func(repo Repo) bool { return strings.EqualFold(repo.Name, name) })
	if at < 0 {
		return nil, fmt.Errorf("%w: %.200q", ErrUnknownRepo, name)
	}
	return repos[at : at+1], nil
}

func (q Query) checked() (Query, error) {
	q.State, q.Page, q.PerPage = strings.ToLower(q.State), cmp.Or(q.Page, 1), cmp.Or(q.PerPage, DefaultPerPage)
	q.Search = quote.OneLine(q.Search)
	switch {
	case q.State != "" && !slices.Contains(Filters, State(q.State)):
		return q, fmt.Errorf("%w: state %.40q is not one of %v", ErrBadQuery, q.State, Filters)
	case utf8.RuneCountInString(q.Search) > MaxSearch:
		return q, fmt.Errorf("%w: a search holds at most %d characters", ErrBadQuery, MaxSearch)
	case q.Page < 1 || q.Page > MaxPage:
		return q, fmt.Errorf("%w: page must be from 1 to %d", ErrBadQuery, MaxPage)
	case q.PerPage < 1 || q.PerPage > MaxPerPage:
		return q, fmt.Errorf("%w: a page holds from 1 to %d epics", ErrBadQuery, MaxPerPage)
	}
	return q, nil
}
