package dashboard

import (
	"fmt"
	"net/http"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/server/status"
	"landbot/internal/store"
)

// epicPage is one epic.
type epicPage struct {
	frame
	Row     status.Epic // the first of its rows
	Answers []answer
	Earlier []earlier
	Records []*verification // of its newest landing, and of what reverted that
	Events  []life.Event
	Clipped bool // the timeline has older events
}

func (epicPage) template() string { return "epic.html" }

// answer is why one of the epic's rows stands where it does.
type answer struct {
	status.Why
	Now        time.Time
	Several    bool // the epic has other rows
	Difference *difference
}

// earlier is a READY that no longer decides anything, and had findings.
type earlier struct {
	life.Request
	Reasons []status.Reason
}

func (s site) epic(r *http.Request, now time.Time) (page, error) {
	ctx := r.Context()
	repos, err := status.Narrow(s.repos(), repoIn(r))
	if err != nil {
		return nil, err
	}
	id, valid := protocol.ParseEpicID(r.PathValue("epic"))
	if !valid {
		return nil, status.ErrUnknownEpic
	}
	detail, err := status.LoadEpic(ctx, s.db.Reader, repos[0], id, now)
	if err != nil {
		return nil, err
	}
	identity, err := store.Identities.Load(ctx, s.db.Reader, repos[0].Name)
	if err != nil {
		return nil, err
	}
	row, ledger := detail.Answers[0].Epic, s.ledger(repos[0].Name)
	p := epicPage{
		frame: frame{Title: fmt.Sprintf("%s is %s", row.ID, row.State), Now: now, Repo: row.Repo, Epic: string(row.ID)},
		Row:   row, Events: detail.Events, Clipped: len(detail.Events) == status.MaxEvents,
	}
	for _, why := range detail.Answers {
		shown := answer{Why: why, Now: now, Several: len(detail.Answers) > 1}
		if why.Request != nil {
			shown.Difference = ledger.difference(ctx, *why.Request, s.config().Find(row.Repo, row.Branch))
		}
		p.Answers = append(p.Answers, shown)
	}
	for _, request := range detail.Earlier {
		if len(request.Findings) > 0 {
			p.Earlier = append(p.Earlier, earlier{request, status.ReasonsOf(request, request.Decided)})
		}
	}
	ledger.trust.FormerRepos = identity.Former
	for _, claimed := range claimsOf(detail) {
		verified := ledger.verify(ctx, claimed)
		verified.Command = repos[0].VerifyCommand(claimed.Branch, identity.Former)
		verified.link(detail.Lines)
		p.Records = append(p.Records, verified)
	}
	return p, nil
}

// claimsOf finds the epic's newest landing, and the revert that followed it. It looks in the log
// first, since a landing by `landbot land` has no request.
func claimsOf(detail status.Detail) []claim {
	row := detail.Answers[0].Epic
	var revert []claim
	for _, event := range detail.Events {
		switch {
		case event.Commit == "":
		case event.Kind == life.EventLanded:
			return append([]claim{{Commit: event.Commit, Branch: event.Branch, Epic: row.ID}}, revert...)
		case event.Kind == life.EventReverted && revert == nil:
			revert = []claim{{Commit: event.Commit, Branch: event.Branch, Epic: row.ID, Reverts: true}}
		}
	}
	if row.Merge == "" {
		return nil
	}
	return append([]claim{{Commit: row.Merge, Branch: row.Branch, Epic: row.ID}}, revert...)
}
