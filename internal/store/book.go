package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

// Book opens the rows that a subject needs, to decide on or only to ask.
func (r Reader) Book(ctx context.Context, repo string, now time.Time, subject life.Subject) (*life.Book, error) {
	rows, err := r.rowsOf(ctx, repo, subject)
	if err != nil {
		return nil, err
	}
	return life.Open(repo, now, rows), nil
}

func (r Reader) rowsOf(ctx context.Context, repo string, subject life.Subject) (life.Rows, error) {
	requests, err := r.requestsOf(ctx, repo, subject)
	if err != nil {
		return life.Rows{}, err
	}
	rows := life.Rows{Requests: requests}
	if rows.Lines, err = r.linesOf(ctx, repo, subject); err != nil {
		return life.Rows{}, err
	}
	ids := slices.Clone(subject.Epics)
	for _, request := range requests {
		ids = append(ids, request.Epic)
	}
	for _, id := range distinct(ids, protocol.EpicID.Key) {
		epic, found, err := r.Epic(ctx, repo, id)
		if err != nil {
			return life.Rows{}, err
		}
		if found {
			rows.Epics = append(rows.Epics, epic)
		}
	}
	return rows, nil
}

func (r Reader) requestsOf(ctx context.Context, repo string, subject life.Subject) (all []life.Request, failure error) {
	add := func(requests []life.Request, err error) {
		all, failure = append(all, requests...), cmp.Or(failure, err)
	}
	for _, key := range subject.Keys {
		add(list[life.Request](ctx, r.db, selectRequests+"key = $2", repo, key))
	}
	for _, number := range subject.Pulls {
		add(r.PullRequests(ctx, repo, number))
	}
	for _, epic := range distinct(subject.Epics, protocol.EpicID.Key) {
		add(r.EpicRequests(ctx, repo, epic))
	}
	if subject.Neighbours {
		for _, request := range distinct(all, func(request life.Request) int { return request.Number }) {
			add(r.PullRequests(ctx, repo, request.Number))
		}
	}
	return distinct(all, func(request life.Request) int64 { return request.ID }), failure
}

func (r Reader) linesOf(ctx context.Context, repo string, subject life.Subject) (all []life.Line, failure error) {
	add := func(lines []life.Line, err error) { all, failure = append(all, lines...), cmp.Or(failure, err) }
	for _, key := range subject.Keys {
		add(list[life.Line](ctx, r.db, "SELECT repo, 0, data FROM lines WHERE repo = $1 AND key = $2", repo, key))
	}
	for _, epic := range distinct(subject.Epics, protocol.EpicID.Key) {
		add(r.Lines(ctx, repo, epic))
	}
	return distinct(all, func(line life.Line) string { return line.Key }), failure
}

// distinct sorts values by a key, and keeps the first of each.
func distinct[T any, K cmp.Ordered](values []T, key func(T) K) []T {
	sorted := slices.SortedStableFunc(slices.Values(values), func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	return slices.CompactFunc(sorted, func(a, b T) bool { return key(a) == key(b) })
}

// Decide opens a subject's book, and stores what decide makes of it. This is the only way in which
// a request or an epic changes its state.
func (tx *Tx) Decide(ctx context.Context, repo string, subject life.Subject, decide func(*life.Book)) error {
	book, err := tx.Book(ctx, repo, tx.Now, subject)
	if err != nil {
		return err
	}
	decide(book)
	return tx.Apply(ctx, repo, book.Changes())
}

// Decide is Tx.Decide in a transaction of its own.
func (s *Store) Decide(ctx context.Context, repo string, subject life.Subject, decide func(*life.Book)) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.Decide(ctx, repo, subject, decide) })
}

// Apply stores a book's changes, all but its responses, which are for the caller to word.
func (tx *Tx) Apply(ctx context.Context, repo string, changes life.Changes) error {
	for _, request := range changes.Requests {
		if err := tx.saveRequest(ctx, request); err != nil {
			return err
		}
	}
	for _, epic := range changes.Epics {
		if err := tx.saveEpic(ctx, repo, epic); err != nil {
			return err
		}
	}
	for _, recall := range changes.Recalls {
		if err := tx.SaveRecall(ctx, repo, recall); err != nil {
			return err
		}
	}
	if err := tx.saveLines(ctx, repo, changes.Lines, changes.Revoked); err != nil {
		return err
	}
	if err := tx.tallyChanges(ctx, repo, changes); err != nil {
		return err
	}
	return tx.Log(ctx, changes.Events...)
}
