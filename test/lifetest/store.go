// Package lifetest keeps package life's rows in memory, for tests that need no database.
package lifetest

import (
	"slices"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

// Repo is the name of the one repository.
const Repo = "acme/toy"

// Store gives a book only the rows that its subject names, and keeps only what the book reports
// as changed, as package store does. The zero value is empty.
type Store struct {
	life.Rows
	Events    []life.Event
	Responses []life.Response
	Recalls   []life.Recall
}

// Decide opens a subject's book, and stores what decide makes of it.
func (s *Store) Decide(subject life.Subject, now time.Time, decide func(*life.Book)) life.Changes {
	book := life.Open(Repo, now, s.rows(subject))
	decide(book)
	changes := book.Changes()
	for _, request := range changes.Requests {
		s.Requests = put(s.Requests, request, func(r *life.Request) bool { return r.Key == request.Key })
	}
	for _, epic := range changes.Epics {
		s.Epics = put(s.Epics, epic, func(e *life.Epic) bool { return e.ID.Is(epic.ID) })
	}
	for _, line := range changes.Lines {
		s.Lines = put(s.Lines, line, func(l *life.Line) bool { return l.Key == line.Key })
	}
	s.Lines = slices.DeleteFunc(s.Lines, func(line life.Line) bool { return slices.Contains(changes.Revoked, line.Key) })
	s.Events, s.Responses = append(s.Events, changes.Events...), append(s.Responses, changes.Responses...)
	s.Recalls = append(s.Recalls, changes.Recalls...)
	return changes
}

func (s *Store) rows(subject life.Subject) life.Rows {
	named := func(key string, epic protocol.EpicID) bool {
		return slices.Contains(subject.Keys, key) || slices.ContainsFunc(subject.Epics, epic.Is)
	}
	rows := life.Rows{
		Requests: where(s.Requests, func(r *life.Request) bool { return named(r.Key, r.Epic) || slices.Contains(subject.Pulls, r.Number) }),
		Lines:    where(s.Lines, func(l *life.Line) bool { return named(l.Key, l.Epic) }),
	}
	if asked := rows.Requests; subject.Neighbours {
		rows.Requests = where(s.Requests, func(r *life.Request) bool {
			return slices.ContainsFunc(asked, func(other life.Request) bool { return other.Number == r.Number })
		})
	}
	epics := slices.Clone(subject.Epics)
	for i := range rows.Requests {
		epics = append(epics, rows.Requests[i].Epic)
	}
	rows.Epics = where(s.Epics, func(e *life.Epic) bool { return slices.ContainsFunc(epics, e.ID.Is) })
	return rows
}

// Request is the stored request with this key, or the zero Request.
func (s *Store) Request(key string) life.Request {
	return first(s.Requests, func(r *life.Request) bool { return r.Key == key })
}

// OpenRequests lists the requests that may still land, oldest first.
func (s *Store) OpenRequests() []life.Request {
	return where(s.Requests, func(r *life.Request) bool { return r.State.Open() })
}

// Epic is the stored epic with this id, or the zero Epic.
func (s *Store) Epic(id protocol.EpicID) life.Epic {
	return first(s.Epics, func(e *life.Epic) bool { return e.ID.Is(id) })
}

// LinesOf lists an epic's lines, oldest first.
func (s *Store) LinesOf(id protocol.EpicID) []life.Line {
	lines := where(s.Lines, func(l *life.Line) bool { return l.Epic.Is(id) })
	slices.SortFunc(lines, func(a, b life.Line) int { return a.Said.Compare(b.Said) })
	return lines
}

func where[T any](rows []T, keep func(*T) bool) (kept []T) {
	for i := range rows {
		if keep(&rows[i]) {
			kept = append(kept, rows[i])
		}
	}
	return kept
}

func first[T any](rows []T, wanted func(*T) bool) (none T) {
	for i := range rows {
		if wanted(&rows[i]) {
			return rows[i]
		}
	}
	return none
}

func put[T any](rows []T, row T, same func(*T) bool) []T {
	for i := range rows {
		if same(&rows[i]) {
			rows[i] = row
			return rows
		}
	}
	return append(rows, row)
}
