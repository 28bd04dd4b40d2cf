package dashboard

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/server/status"
	"landbot/internal/store"
)

// epicPage is one epic.
type epicPage struct {
	frame
	Detail  status.Detail
	Needs   []needCard
	Current *life.Request  // its newest READY
	Earlier []life.Request // the others that had findings
	Landing *verification  // of its newest landing
	Clipped bool           // the timeline has older events
}

func (epicPage) template() string { return "epic.html" }

func (s site) epic(r *http.Request, now time.Time) (page, error) {
	repos := s.repos()
	i := slices.IndexFunc(repos, func(repo status.Repo) bool { return strings.EqualFold(repo.Name, repoIn(r)) })
	if i < 0 {
		return nil, fmt.Errorf("%w: %q", status.ErrUnknownRepo, repoIn(r))
	}
	id, valid := protocol.ParseEpicID(r.PathValue("epic"))
	if !valid {
		return nil, errNoEpic
	}
	detail, found, err := status.LoadEpic(r.Context(), s.db.Reader, repos[i], id, now)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, errNoEpic
	}
	p := epicPage{
		frame:  frame{Title: fmt.Sprintf("%s is %s", detail.ID, detail.State), Now: now, Repo: detail.Repo, Epic: string(detail.ID)},
		Detail: detail, Needs: cardsOf(detail.Needs, now, false), Clipped: len(detail.Events) == status.MaxEvents,
	}
	for _, request := range detail.Requests {
		switch {
		case p.Current == nil && request.Heeded:
			p.Current = &request
		case len(request.Findings) > 0:
			p.Earlier = append(p.Earlier, request)
		}
	}
	if landing, landed := newestLanding(detail); landed {
		identity, err := store.Identities.Load(r.Context(), s.db.Reader, detail.Repo)
		if err != nil {
			return nil, err
		}
		p.Landing = s.ledger(detail.Repo).verify(r.Context(), landing, identity.Former)
	}
	return p, nil
}

// newestLanding looks in the log first, since a landing by `landbot land` has no request.
func newestLanding(detail status.Detail) (landing, bool) {
	for _, event := range detail.Events {
		if event.Kind == life.EventLanded && event.Commit != "" {
			return landing{event.Commit, event.Branch}, true
		}
	}
	for _, request := range detail.Requests {
		if request.State == life.Landed || request.State == life.Reverted {
			return landing{request.Merge, request.Base}, true
		}
	}
	return landing{}, false
}
