package status

import (
	"cmp"
	"context"
	"math"
	"slices"

	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

func rowOf(e life.Epic) Epic {
	row := Epic{
		Repo: e.Repo, ID: e.ID, State: State(e.State), Since: e.Changed, Branch: e.Base, Title: e.Title, Worker: e.Worker, Session: e.Session,
		Number: e.Number, PullURL: e.PullURL, SHA: e.SHA, Checks: e.Checks, Reason: e.Reason, Returns: e.Returns, Stopped: e.Stopped, key: e.Request,
	}
	if row.State == Landed {
		row.Proof = e.Proof
	}
	if row.State == Landed || row.State == Reverted || row.State == Dropped {
		row.Merge = e.Merge
	}
	return row
}

// searched is as much of a row as a search looks at.
func (e Epic) searched() life.Epic {
	return life.Epic{ID: e.ID, Title: e.Title, Worker: e.Worker, Number: e.Number}
}

// requestID tells requests apart across repositories.
type requestID struct{ repo, key string }

// seat is where a request stands in its queue.
type seat struct {
	testing, suspect bool
	position         int
}

func seatsOf(repos []RepoStatus) map[requestID]seat {
	seats := map[requestID]seat{}
	for _, repo := range repos {
		for _, branch := range repo.Branches {
			for i, entry := range branch.Queue {
				seats[requestID{repo.Name, entry.key}] = seat{testing: entry.State == Testing, position: i + 1}
			}
			for _, entry := range branch.Suspects {
				seats[requestID{repo.Name, entry.key}] = seat{suspect: true}
			}
		}
	}
	return seats
}

// rows lists the active epics, the most pressing state first. An epic's state is that of the
// request that moved last, so each of its other open requests gets a row of its own.
func (s snapshot) rows(repos []RepoStatus) []Epic {
	open, seats := map[requestID]life.Request{}, seatsOf(repos)
	for _, requests := range s.requests {
		for _, request := range requests {
			open[requestID{request.Repo, request.Key}] = request
		}
	}
	rows := make([]Epic, 0, len(s.epics))
	add := func(epic life.Epic) {
		row, id := rowOf(epic), requestID{epic.Repo, epic.Request}
		if request, isOpen := open[id]; isOpen && (row.State == Queued || row.State == Waiting) {
			row.Position, row.Suspect, row.After = seats[id].position, seats[id].suspect, awaitedEpics(request)
			if seats[id].testing {
				row.State = Testing
			}
			delete(open, id)
		}
		for _, collision := range s.collisionsOf(row) {
			row.Collides = append(row.Collides, collision.Number)
		}
		rows = append(rows, row)
	}
	for _, epic := range s.epics {
		add(epic)
	}
	for _, request := range open {
		add(life.Epic{Repo: request.Repo, ID: request.Epic}.With(request))
	}
	slices.SortFunc(rows, func(a, b Epic) int {
		return cmp.Or(
			slices.Index(States, a.State)-slices.Index(States, b.State),
			cmp.Compare(cmp.Or(a.Position, math.MaxInt), cmp.Or(b.Position, math.MaxInt)),
			b.Since.Compare(a.Since), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.ID, b.ID), a.Number-b.Number,
		)
	})
	return rows
}

func awaitedEpics(request life.Request) (ids []protocol.EpicID) {
	for _, finding := range request.Findings {
		if finding.Epic != "" {
			ids = append(ids, finding.Epic)
		}
	}
	return ids
}

func (s snapshot) collisionsOf(row Epic) (all []Collision) {
	for _, collision := range s.collisions[row.Repo] {
		if own := slices.Index(collision.Pulls[:], row.Number); own >= 0 {
			all = append(all, Collision{Number: collision.Pulls[1-own], Epic: collision.Epics[1-own], Paths: collision.Paths})
		}
	}
	return all
}

// page cuts one page from what a query finds: the epics with the very id that it searches for,
// the other active ones, and then the finished ones.
func page(ctx context.Context, db store.Reader, repos []string, active []Epic, query Query) (epics []Epic, more bool, err error) {
	state := State(query.State)
	filter := store.DoneFilter{State: life.EpicState(state), Search: store.NewSearch(query.Search)}
	filter.Except, _ = protocol.ParseEpicID(query.Search)
	first := active
	if filter.Except != "" {
		if first, err = rowsNamed(ctx, db, repos, active, filter.Except); err != nil {
			return nil, false, err
		}
		first = append(first, slices.DeleteFunc(active, func(epic Epic) bool { return epic.ID.Is(filter.Except) })...)
	}
	first = slices.DeleteFunc(first, func(epic Epic) bool {
		return state != "" && !slices.Contains(state.Members(), epic.State) || !filter.Search.Finds(epic.searched())
	})
	start, wanted := (query.Page-1)*query.PerPage, query.PerPage+1
	epics = append([]Epic{}, first[min(start, len(first)):min(start+wanted, len(first))]...)
	if len(epics) < wanted && (state == "" || !state.Active()) {
		done, err := db.DoneEpicsIn(ctx, repos, filter, max(0, start-len(first)), wanted-len(epics))
		if err != nil {
			return nil, false, err
		}
		for _, epic := range done {
			epics = append(epics, rowOf(epic))
		}
	}
	return epics[:min(len(epics), query.PerPage)], len(epics) > query.PerPage, nil
}

// rowsNamed lists all the rows of one id, the active ones first.
func rowsNamed(ctx context.Context, db store.Reader, repos []string, active []Epic, id protocol.EpicID) ([]Epic, error) {
	rows := slices.DeleteFunc(slices.Clone(active), func(epic Epic) bool { return !epic.ID.Is(id) })
	named, err := db.EpicsNamed(ctx, repos, id)
	for _, epic := range named {
		if !epic.State.Active() {
			rows = append(rows, rowOf(epic))
		}
	}
	return rows, err
}
