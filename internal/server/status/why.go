package status

import (
	"cmp"
	"context"
	"slices"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// Explanation answers why an epic is not on its branch. Its JSON is the public API.
type Explanation struct {
	Now time.Time `json:"now"`
	// Answers has one for each row of the id: it may be in several repositories, or open for several branches.
	Answers []Why `json:"answers"`
}

// Why is where one row of an epic stands, and all that keeps it there.
type Why struct {
	Epic
	Summary    string         `json:"summary"`
	Reasons    []Reason       `json:"reasons"`
	Progress   *life.Progress `json:"progress,omitempty"` // of an open request
	Follows    []Related      `json:"follows,omitempty"`  // the epics that it is to land after
	HoldsUp    []Related      `json:"holds_up,omitempty"` // those that wait for it
	Collisions []Collision    `json:"collisions,omitempty"`

	Request *life.Request `json:"-"` // that its state comes from, if any
}

// Related is another epic. Its state is empty if landbot has not heard of it.
type Related struct {
	Epic  protocol.EpicID `json:"epic"`
	State State           `json:"state,omitempty"`
}

// Collision is another open pull request that one conflicts with.
type Collision struct {
	Number int             `json:"number"`
	Epic   protocol.EpicID `json:"epic,omitempty"`
	Paths  []string        `json:"paths"` // the first few
}

// Explain reads why an epic stands where it does, in each of the repositories that has it.
func Explain(ctx context.Context, db store.Reader, repos []Repo, id protocol.EpicID, now time.Time) (Explanation, error) {
	stored, err := read(ctx, db, repos, now)
	if err != nil {
		return Explanation{}, err
	}
	statuses := stored.statuses()
	active := stored.rows(statuses)
	rows, err := rowsNamed(ctx, db, names(repos), active, id)
	if err != nil || len(rows) == 0 {
		return Explanation{}, cmp.Or(err, ErrUnknownEpic)
	}
	explanation, needs := Explanation{Now: now}, stored.needs(statuses)
	for _, row := range rows {
		why := Why{Epic: row, Collisions: stored.collisionsOf(row)}
		if err := why.readRequest(ctx, db); err != nil {
			return Explanation{}, err
		}
		if err := why.readRelated(ctx, db, active); err != nil {
			return Explanation{}, err
		}
		stored.explain(&why, needs)
		explanation.Answers = append(explanation.Answers, why)
	}
	return explanation, nil
}

// readRequest leaves out one that the epic has moved on from, whose findings would contradict its state.
func (w *Why) readRequest(ctx context.Context, db store.Reader) error {
	request, found, err := db.Request(ctx, w.Repo, w.key)
	state := State(life.Epic{}.With(request).State)
	if found && (state == w.State || state == Queued && w.State == Testing) {
		w.Request = &request
	}
	return err
}

func (w *Why) readRelated(ctx context.Context, db store.Reader, active []Epic) error {
	for _, other := range active {
		if other.Repo == w.Repo && slices.ContainsFunc(other.After, w.ID.Is) {
			w.HoldsUp = append(w.HoldsUp, Related{other.ID, other.State})
		}
	}
	if !w.State.Active() {
		return nil
	}
	ids, err := w.precedents(ctx, db)
	for _, id := range ids {
		rows, unread := rowsNamed(ctx, db, []string{w.Repo}, active, id)
		related := Related{Epic: id}
		if at := slices.IndexFunc(rows, func(row Epic) bool { return row.Repo == w.Repo }); at >= 0 {
			related.State = rows[at].State
		}
		w.Follows, err = append(w.Follows, related), cmp.Or(err, unread)
	}
	return err
}

// precedents is what the epic's request waits for, and what its AFTER lines have named since it last landed.
func (w *Why) precedents(ctx context.Context, db store.Reader) ([]protocol.EpicID, error) {
	lines, err := db.Lines(ctx, w.Repo, w.ID)
	if err != nil {
		return nil, err
	}
	requests, err := db.LatestEpicRequests(ctx, w.Repo, w.ID, maxRequests)
	var landings []life.Landing
	if at := slices.IndexFunc(requests, func(request life.Request) bool { return request.State == life.Landed }); at >= 0 {
		landings = []life.Landing{{Time: requests[at].Decided}}
	}
	ids := life.After(lines, life.Account{Login: w.Worker}, landings).Epics
	for _, id := range w.After {
		if !slices.ContainsFunc(ids, id.Is) {
			ids = append(ids, id)
		}
	}
	return ids, err
}
