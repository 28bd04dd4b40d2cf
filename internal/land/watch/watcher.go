package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/record"
	"landbot/internal/record/audit"
	"landbot/internal/store"
)

// followed is a branch's pushes that await their CI.
const followed store.Memo[pushes] = "watch"

type pushes struct {
	Tip     object.ID `json:"tip"`
	Pending []push    `json:"pending,omitempty"`
	// Unproven is the last commit before pushes on which CI never answered, if the newest were such.
	Unproven object.ID `json:"unproven,omitempty"`
}

type push struct {
	Before object.ID `json:"before"`
	After  object.ID `json:"after"`
	At     time.Time `json:"at"`
}

// Watcher follows the CI of one branch that has a watch.
type Watcher struct {
	Repo   string // as the store knows it
	Lander *land.Lander
	Trust  record.Trust
	Store  *store.Store
	Reader gate.CheckReader
	Prober *gate.Gate // finds the culprit among several landings; nil without a gate
	Now    func() time.Time
}

// Standing is what a watch means for the next landing.
type Standing struct {
	Held    string // why nothing may land now
	Pending bool   // a push awaits its CI
	Again   bool   // another step at once would get further
}

// Step notes a new tip, reads the CI of the pushes that await it, and acts on the oldest red one.
// While paused it pushes nothing.
func (w *Watcher) Step(ctx context.Context, paused bool) (Standing, error) {
	memo := followed.Of(w.Lander.Branch)
	state, err := memo.Load(ctx, w.Store.Reader, w.Repo)
	if err != nil {
		return Standing{}, err
	}
	if err := w.noteTip(ctx, &state); err != nil {
		return Standing{}, err
	}
	red, events, err := w.collect(ctx, &state)
	if err != nil {
		return Standing{}, err
	}
	var found finding
	switch {
	case red == nil:
		err = w.stopProbes(ctx)
	case red.push != state.Pending[0] || paused:
		found.held = "CI failed on the branch" // an earlier push's verdict says whose fault it can be
	default:
		found, err = w.investigate(ctx, *red, state.Unproven)
	}
	if err != nil {
		return Standing{}, err
	}
	if found.settled {
		state.Pending, state.Unproven = state.Pending[1:], ""
	}
	standing := Standing{Held: found.held, Pending: len(state.Pending) > 0, Again: found.again || found.settled}
	if standing.Held == "" && standing.Pending && w.Lander.Policy.Gate == nil {
		standing.Held = "the last push awaits its CI"
	}
	return standing, w.Store.Write(ctx, func(tx *store.Tx) error {
		for _, event := range append(events, found.events...) {
			event.Repo, event.Branch = w.Repo, w.Lander.Branch
			if err := tx.Log(ctx, event); err != nil {
				return err
			}
		}
		if found.pause != "" {
			if err := tx.Halt(ctx, w.Repo, found.pause); err != nil {
				return err
			}
		}
		return memo.Put(ctx, tx, w.Repo, state)
	})
}

// noteTip follows a move of the branch if landbot made it. It derives that from the records, so
// a crash after the push loses nothing.
func (w *Watcher) noteTip(ctx context.Context, state *pushes) error {
	before, tip := state.Tip, w.Lander.Mirror.Tip(w.Lander.Branch)
	state.Tip = tip
	if before == "" || before == tip {
		return nil
	}
	entries, err := audit.History(ctx, w.Lander.Mirror.Git(), tip, before, w.Trust)
	if errors.Is(err, audit.ErrRewritten) {
		state.Pending, state.Unproven = nil, ""
		return nil // the audit reports it
	}
	if slices.ContainsFunc(entries, func(e audit.Entry) bool { return e.Record != nil }) {
		state.Pending = append(state.Pending, push{Before: before, After: tip, At: w.Now()})
	}
	return err
}

type redPush struct {
	push    push
	outcome gate.Outcome
}

// collect drops the pushes that are green, or behind a green one, or on which CI stays silent.
// It returns the oldest red one.
func (w *Watcher) collect(ctx context.Context, state *pushes) (red *redPush, events []life.Event, err error) {
	var pending []push
	for i, p := range state.Pending {
		results, err := w.checks(ctx, p.After)
		if err != nil {
			return nil, nil, err
		}
		switch outcome := gate.CIOutcome(results, w.Now().Sub(p.At), w.Lander.Policy.Watch.Timeout); {
		case outcome.Result == gate.Green:
			pending, red, state.Unproven = nil, nil, ""
		case outcome.Result == gate.Inconclusive && len(pending) == 0:
			state.Unproven = cmp.Or(state.Unproven, p.Before)
			// A push cancels the run of the one before it, and its own run then speaks for both.
			overtaken := ci.Worst(results).State == ci.Errored && i+1 < len(state.Pending)
			if !overtaken {
				events = append(events, life.Event{Kind: life.EventMainSilent, Commit: p.After, URL: outcome.URL, Message: outcome.What + "."})
			}
		case outcome.Result == gate.Red && red == nil:
			red = &redPush{p, outcome}
			fallthrough
		default:
			pending = append(pending, p)
		}
	}
	state.Pending = pending
	return red, events, nil
}

func (w *Watcher) checks(ctx context.Context, commit object.ID) ([]ci.Result, error) {
	return w.Reader.Checks(ctx, commit, gate.Required(w.Lander.Policy.Watch.Checks))
}
