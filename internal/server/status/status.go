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

	"landbot/internal/life"
	"landbot/internal/store"
)

// The bounds of a query.
const (
	DefaultPerPage = 50
	MaxPerPage     = 1000
	MaxPage        = 1_000_000
)

// The errors of a query that is the caller's fault.
var (
	ErrUnknownRepo = errors.New("no such repository is served")
	ErrBadQuery    = errors.New("bad query")
)

// Query narrows a status. Its zero value is the first page of everything.
type Query struct {
	Repo, State   string
	Page, PerPage int
}

// Load reads where the repositories stand.
func Load(ctx context.Context, db store.Reader, repos []Repo, query Query, now time.Time) (Status, error) {
	query, err := query.checked()
	if err != nil {
		return Status{}, err
	}
	if query.Repo != "" {
		i := slices.IndexFunc(repos, func(repo Repo) bool { return strings.EqualFold(repo.Name, query.Repo) })
		if i < 0 {
			return Status{}, fmt.Errorf("%w: %q", ErrUnknownRepo, query.Repo)
		}
		repos = repos[i : i+1]
	}
	stored, err := read(ctx, db, repos, now)
	if err != nil {
		return Status{}, err
	}
	status := Status{Now: now, Counts: map[State]int{}, Repos: []RepoStatus{}, Page: query.Page, PerPage: query.PerPage}
	for _, repo := range repos {
		status.Repos = append(status.Repos, stored.repo(repo, now))
	}
	status.Needs = stored.needs(status.Repos)
	active := stored.rows(status.Repos)
	for _, epic := range active {
		status.Counts[epic.State]++
	}
	status.Epics, status.More, err = page(ctx, db, names(repos), active, query)
	return status, err
}

func (q Query) checked() (Query, error) {
	q.State, q.Page, q.PerPage = strings.ToLower(q.State), cmp.Or(q.Page, 1), cmp.Or(q.PerPage, DefaultPerPage)
	switch {
	case q.State != "" && !slices.Contains(States, State(q.State)):
		return q, fmt.Errorf("%w: state %q is not one of %v", ErrBadQuery, q.State, States)
	case q.Page < 1 || q.Page > MaxPage:
		return q, fmt.Errorf("%w: page must be from 1 to %d", ErrBadQuery, MaxPage)
	case q.PerPage < 1 || q.PerPage > MaxPerPage:
		return q, fmt.Errorf("%w: a page holds from 1 to %d epics", ErrBadQuery, MaxPerPage)
	}
	return q, nil
}

func names(repos []Repo) []string {
	all := make([]string, len(repos))
	for i, repo := range repos {
		all[i] = repo.Name
	}
	return all
}

// snapshot is the open work as the store has it. Its maps are by repository.
type snapshot struct {
	pauses   map[string]store.Pause
	healths  map[string]store.Health
	queues   map[string]map[string]store.Queue
	taken    map[string]map[string]store.TakenName
	requests map[string][]life.Request // the open ones, oldest first
	alerts   map[string][]life.Event   // newest first
	epics    []life.Epic               // the active ones
}

func read(ctx context.Context, db store.Reader, repos []Repo, now time.Time) (s snapshot, err error) {
	if s.pauses, err = store.Pauses.All(ctx, db); err != nil {
		return s, err
	}
	if s.healths, err = store.Healths.All(ctx, db); err != nil {
		return s, err
	}
	if s.queues, err = store.Queues.All(ctx, db); err != nil {
		return s, err
	}
	if s.taken, err = store.TakenNames.All(ctx, db); err != nil {
		return s, err
	}
	served := names(repos)
	requests, err := db.OpenRequestsIn(ctx, served)
	if err != nil {
		return s, err
	}
	alerts, err := db.AlertsIn(ctx, served, now.Add(-AlertWindow), maxAlerts)
	if err != nil {
		return s, err
	}
	s.requests, s.alerts = map[string][]life.Request{}, map[string][]life.Event{}
	for _, request := range requests {
		s.requests[request.Repo] = append(s.requests[request.Repo], request)
	}
	for _, alert := range alerts {
		s.alerts[alert.Repo] = append(s.alerts[alert.Repo], alert)
	}
	s.epics, err = db.ActiveEpicsIn(ctx, served)
	return s, err
}
