// Package statustest fills a real store the way the bot does, for tests of what is read from it.
package statustest

import (
	"cmp"
	"context"
	"crypto/sha1"
	"fmt"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
	"landbot/test/testkit"
)

// Repo is the repository that a History starts with.
const Repo = "acme/wordcount"

// History is a store whose clock moves only when told.
type History struct {
	*store.Store
	Clock time.Time
	Repo  string // where the next things happen
	tb    testing.TB
	pulls int
}

// New opens an empty store: at a PostgreSQL URL, or with none in SQLite.
func New(tb testing.TB, postgresURL string) *History {
	tb.Helper()
	db, err := store.Open(tb.Context(), postgresURL, tb.TempDir())
	testkit.Must(tb, err)
	tb.Cleanup(func() { testkit.Must(tb, db.Close()) })
	h := &History{Store: db, Clock: time.Date(2030, 3, 14, 12, 0, 0, 0, time.UTC), Repo: Repo, tb: tb}
	db.Now = func() time.Time { return h.Clock }
	return h
}

// Pass moves the clock on.
func (h *History) Pass(d time.Duration) { h.Clock = h.Clock.Add(d) }

// Do runs a transaction.
func (h *History) Do(change func(*store.Tx) error) {
	h.tb.Helper()
	testkit.Must(h.tb, h.Write(h.tb.Context(), change))
}

// Ready makes a READY on a new pull request, a second later, and does not store it.
func (h *History) Ready(epic string) *life.Request {
	h.Pass(time.Second)
	h.pulls++
	key := fmt.Sprint("request-", h.pulls)
	return &life.Request{
		Repo: h.Repo, Number: h.pulls, PullURL: fmt.Sprintf("https://forge.example.com/%s/pulls/%d", h.Repo, h.pulls),
		Title: "The work of " + epic, Author: "agent", By: "agent", Heeded: true, Heard: h.Clock, Queued: h.Clock,
		Answer: life.Answer{Key: key, Epic: protocol.EpicID(epic), SHA: object.ID(fmt.Sprintf("%x", sha1.Sum([]byte(key)))), Base: "main"},
	}
}

// Move gives a READY its state.
func (h *History) Move(request *life.Request, state life.State, findings ...checks.Finding) *life.Request {
	h.tb.Helper()
	h.Do(func(tx *store.Tx) error { return Move(h.tb.Context(), tx, request, state, findings...) })
	return request
}

// Edit changes an epic, as a line about it would.
func (h *History) Edit(epic string, edit func(*life.Epic)) {
	h.tb.Helper()
	h.Do(func(tx *store.Tx) error { return EditEpic(h.tb.Context(), tx, h.Repo, protocol.EpicID(epic), edit) })
}

// Log adds an event.
func (h *History) Log(event life.Event) {
	h.tb.Helper()
	event.Repo = h.Repo
	h.Do(func(tx *store.Tx) error { return tx.Log(h.tb.Context(), event) })
}

// Show stores main's queue, as a pass does.
func (h *History) Show(queue life.Queue) {
	h.tb.Helper()
	testkit.Must(h.tb, store.Queues.Save(h.tb.Context(), h.Store, h.Repo, map[string]life.Queue{"main": queue}))
}

// Move stores a request in a state. One that has none yet counts as heard.
func Move(ctx context.Context, tx *store.Tx, request *life.Request, state life.State, findings ...checks.Finding) error {
	if !request.State.Allows(state) {
		request.State = life.New
	}
	return tx.Decide(ctx, request.Repo, subject(request.Epic), func(book *life.Book) { book.Move(request, state, findings) })
}

// StopAfter stops a returned request's epic if that makes so many returns in a row.
func StopAfter(ctx context.Context, tx *store.Tx, maxReturns int, request life.Request) error {
	return tx.Decide(ctx, request.Repo, subject(request.Epic), func(book *life.Book) { book.StopAfter(maxReturns, request) })
}

func subject(epic protocol.EpicID) life.Subject { return life.Subject{Epics: []protocol.EpicID{epic}} }

// EditEpic stores an epic as a test wants it, with none of the lines that would lead there.
func EditEpic(ctx context.Context, tx *store.Tx, repo string, id protocol.EpicID, edit func(*life.Epic)) error {
	epic, _, err := tx.Epic(ctx, repo, id)
	if err != nil {
		return err
	}
	before := epic.State
	epic.ID, epic.State = id, cmp.Or(before, life.EpicWorking)
	edit(&epic)
	if epic.State != before {
		epic.Changed = tx.Now
	}
	return tx.Apply(ctx, repo, life.Changes{Rows: life.Rows{Epics: []life.Epic{epic}}})
}
