package status

import (
	"cmp"
	"context"
	"math"
	"slices"

	"landbot/internal/life"
	"landbot/internal/store"
)

func rowOf(e life.Epic) Epic {
	row := Epic{
		Repo: e.Repo, ID: e.ID, State: State(e.State), Since: e.Changed, Title: e.Title, Worker: e.Worker, Session: e.Session,
		Number: e.Number, PullURL: e.PullURL, SHA: e.SHA, Checks: e.Checks, Reason: e.Reason, Returns: e.Returns, Stopped: e.Stopped,
	}
	if row.State == Landed {
		row.Proof = e.Proof
	}
	return row
}

// requestID tells requests apart across repositories.
type requestID struct{ repo, key string }

// rows lists the active epics, the most pressing state first.
func (s snapshot) rows(repos []RepoStatus) []Epic {
	type seat struct {
		state    State
		position int
	}
	seats := map[requestID]seat{}
	for _, repo := range repos {
		for _, branch := range repo.Branches {
			for i, entry := range branch.Queue {
				seats[requestID{repo.Name, entry.key}] = seat{entry.State, i + 1}
			}
		}
	}
	rows := make([]Epic, 0, len(s.epics))
	for _, epic := range s.epics {
		row := rowOf(epic)
		if seat, queued := seats[requestID{epic.Repo, epic.Request}]; queued && row.State == Queued {
			row.State, row.Position = seat.state, seat.position
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b Epic) int {
		return cmp.Or(
			slices.Index(States, a.State)-slices.Index(States, b.State),
			cmp.Compare(cmp.Or(a.Position, math.MaxInt), cmp.Or(b.Position, math.MaxInt)),
			b.Since.Compare(a.Since), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.ID, b.ID),
		)
	})
	return rows
}

// page cuts one page from the active epics followed by the finished ones.
func page(ctx context.Context, db store.Reader, repos []string, active []Epic, query Query) (epics []Epic, more bool, err error) {
	state := State(query.State)
	if state != "" {
		active = slices.DeleteFunc(active, func(epic Epic) bool { return epic.State != state })
	}
	start, wanted := (query.Page-1)*query.PerPage, query.PerPage+1
	epics = append([]Epic{}, active[min(start, len(active)):min(start+wanted, len(active))]...)
	if len(epics) < wanted && (state == "" || !state.Active()) {
		done, err := db.DoneEpicsIn(ctx, repos, life.EpicState(state), max(0, start-len(active)), wanted-len(epics))
		if err != nil {
			return nil, false, err
		}
		for _, epic := range done {
			epics = append(epics, rowOf(epic))
		}
	}
	return epics[:min(len(epics), query.PerPage)], len(epics) > query.PerPage, nil
}
