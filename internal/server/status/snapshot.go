package status

import (
	"cmp"
	"context"
	"time"

	"landbot/internal/bot/collisions"
	"landbot/internal/bot/desk"
	"landbot/internal/life"
	"landbot/internal/store"
)

const (
	// AlertWindow is how long an unrecorded commit is shown if no resume acknowledges it, and an
	// ignored READY if nothing follows it. It spans a weekend.
	AlertWindow = 72 * time.Hour
	maxAlerts   = 500
)

// snapshot is the open work as the store has it at one time. Its maps are by repository.
type snapshot struct {
	now        time.Time
	repos      []Repo
	pauses     map[string]store.Pause
	healths    map[string]store.Health
	queues     map[string]map[string]life.Queue // of the requests that are still in them
	taken      map[string]map[string]store.TakenName
	cards      map[string][]desk.Card
	collisions map[string][]collisions.Collision
	identities map[string]store.Identity // only while there are alerts
	usual      map[string]time.Duration  // from READY to the branch, where a request has waited long
	requests   map[string][]life.Request // the open ones, oldest first
	alerts     map[string][]life.Event   // newest first
	epics      []life.Epic               // the active ones, with what their ignored READY lines say
}

// reading keeps the first error of many reads.
type reading struct{ err error }

func keep[T any](r *reading, into *T) func(T, error) {
	return func(value T, err error) { *into, r.err = value, cmp.Or(r.err, err) }
}

func read(ctx context.Context, db store.Reader, repos []Repo, now time.Time) (snapshot, error) {
	s, served := snapshot{now: now, repos: repos, usual: map[string]time.Duration{}}, names(repos)
	var (
		r                 reading
		requests, ignored []life.Request
		alerts            []life.Event
	)
	keep(&r, &s.pauses)(store.Pauses.All(ctx, db))
	keep(&r, &s.healths)(store.Healths.All(ctx, db))
	keep(&r, &s.queues)(store.Queues.All(ctx, db))
	keep(&r, &s.taken)(store.TakenNames.All(ctx, db))
	keep(&r, &s.cards)(desk.OpenCards(ctx, db))
	keep(&r, &s.collisions)(collisions.Standing.All(ctx, db))
	keep(&r, &requests)(db.OpenRequestsIn(ctx, served))
	keep(&r, &s.epics)(db.ActiveEpicsIn(ctx, served))
	keep(&r, &ignored)(db.IgnoredRequestsIn(ctx, served, now.Add(-AlertWindow), maxAlerts))
	keep(&r, &alerts)(db.AlertsIn(ctx, served, now.Add(-AlertWindow), maxAlerts))
	if len(alerts) > 0 {
		keep(&r, &s.identities)(store.Identities.All(ctx, db))
	}
	s.requests, s.alerts = map[string][]life.Request{}, map[string][]life.Event{}
	for _, request := range requests {
		s.requests[request.Repo] = append(s.requests[request.Repo], request)
	}
	for _, alert := range alerts {
		s.alerts[alert.Repo] = append(s.alerts[alert.Repo], alert)
	}
	s.trimQueues()
	return s, cmp.Or(r.err, s.addIgnored(ctx, db, ignored), s.readUsual(ctx, db))
}

// trimQueues takes out what has left a queue since its last pass.
func (s snapshot) trimQueues() {
	for repo, queues := range s.queues {
		seated := map[string]bool{}
		for _, request := range s.requests[repo] {
			seated[request.Key] = !request.Queued.IsZero()
		}
		for branch, queue := range queues {
			queues[branch] = queue.Only(func(key string) bool { return seated[key] })
		}
	}
}

// addIgnored shows an epic as returned while a refused line is the last word on it. Such a line
// changes no stored state, since anyone can write one.
func (s *snapshot) addIgnored(ctx context.Context, db store.Reader, ignored []life.Request) error {
	places := map[[2]string]int{}
	for i, epic := range s.epics {
		places[[2]string{epic.Repo, epic.ID.Key()}] = i
	}
	for _, request := range ignored {
		name := [2]string{request.Repo, request.Epic.Key()}
		if at, active := places[name]; active {
			s.epics[at] = s.epics[at].WithIgnored(request)
			continue
		}
		_, done, err := db.Epic(ctx, request.Repo, request.Epic)
		if err != nil {
			return err
		}
		if !done && request.Epic != "" {
			places[name], s.epics = len(s.epics), append(s.epics, life.Epic{Repo: request.Repo, ID: request.Epic}.WithIgnored(request))
		}
	}
	return nil
}

func names(repos []Repo) []string {
	all := make([]string, len(repos))
	for i, repo := range repos {
		all[i] = repo.Name
	}
	return all
}
