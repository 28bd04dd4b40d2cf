package life

import (
	"cmp"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/protocol"
)

// Subject says which of a repository's stored rows a decision needs.
type Subject struct {
	Keys  []string          // requests and lines
	Pulls []int             // the requests on these
	Epics []protocol.EpicID // these, with their requests and lines
	// Neighbours adds the other requests on the pull requests of all those.
	Neighbours bool
}

// Rows is stored state. For a subject it also holds the epic of each of its requests.
type Rows struct {
	Requests []Request // oldest first
	Lines    []Line
	Epics    []Epic
}

// Changes is all that a book's decisions came to. The store writes it in one transaction.
type Changes struct {
	Rows
	Revoked   []string // the keys of lines that no longer count
	Events    []Event
	Responses []Response
	Recalls   []Recall // that are new
	// These are counted, and have no event of their own: the requests that were just caught cutting
	// a corner, and the READY lines that were refused unheeded.
	Caught, Ignored []Request
}

// Book is a subject's rows, opened for deciding. Every change to the state of a request or an
// epic is one of its methods.
type Book struct {
	repo     string
	now      time.Time
	requests []*Request
	lines    []Line // oldest first
	epics    []*Epic

	reworded      []*Request // whose state or findings have changed
	savedRequests []*Request
	savedEpics    []*Epic
	changes       Changes
}

// Open makes a book of rows. It takes them over.
func Open(repo string, now time.Time, rows Rows) *Book {
	b := &Book{repo: repo, now: now, lines: rows.Lines}
	b.sortLines()
	for i := range rows.Requests {
		b.requests = append(b.requests, &rows.Requests[i])
	}
	for i := range rows.Epics {
		b.epics = append(b.epics, &rows.Epics[i])
	}
	return b
}

// Changes is what must be stored.
func (b *Book) Changes() Changes {
	changes := b.changes
	for _, request := range b.savedRequests {
		changes.Requests = append(changes.Requests, *request)
	}
	for _, epic := range b.savedEpics {
		changes.Epics = append(changes.Epics, *epic)
	}
	return changes
}

func (b *Book) request(key string) *Request {
	for _, request := range b.requests {
		if request.Key == key {
			return request
		}
	}
	return nil
}

func (b *Book) requestsWhere(keep func(*Request) bool) []*Request {
	return slices.DeleteFunc(slices.Clone(b.requests), func(request *Request) bool { return !keep(request) })
}

func (b *Book) requestsOf(epic protocol.EpicID) []*Request {
	return b.requestsWhere(func(request *Request) bool { return request.Epic.Is(epic) })
}

func (b *Book) requestsOn(number int) []*Request {
	return b.requestsWhere(func(request *Request) bool { return request.Number == number })
}

func (b *Book) linesOf(epic protocol.EpicID) []Line {
	return slices.DeleteFunc(slices.Clone(b.lines), func(line Line) bool { return !line.Epic.Is(epic) })
}

func (b *Book) sortLines() {
	slices.SortStableFunc(b.lines, func(x, y Line) int { return x.Said.Compare(y.Said) })
}

// epic is an epic as it stands. One that was never spoken of has no state.
func (b *Book) epic(id protocol.EpicID) *Epic {
	for _, epic := range b.epics {
		if epic.ID.Is(id) {
			return epic
		}
	}
	b.epics = append(b.epics, &Epic{Repo: b.repo, ID: id})
	return b.epics[len(b.epics)-1]
}

// editEpic changes an epic. One that is new starts as working.
func (b *Book) editEpic(id protocol.EpicID, when time.Time, edit func(*Epic)) {
	epic := b.epic(id)
	before := epic.State
	epic.State = cmp.Or(before, EpicWorking)
	edit(epic)
	if epic.State != before {
		epic.Changed = when
	}
	if !slices.Contains(b.savedEpics, epic) {
		b.savedEpics = append(b.savedEpics, epic)
	}
}

// save stores a request, in place of any other with its key.
func (b *Book) save(request *Request) {
	replaced := func(other *Request) bool { return other != request && other.Key == request.Key }
	for _, list := range []*[]*Request{&b.requests, &b.savedRequests} {
		*list = slices.DeleteFunc(*list, replaced)
		if !slices.Contains(*list, request) {
			*list = append(*list, request)
		}
	}
}

func (b *Book) saveLine(line Line) {
	replaced := func(other Line) bool { return other.Key == line.Key }
	b.lines = append(slices.DeleteFunc(b.lines, replaced), line)
	b.sortLines()
	b.changes.Lines = append(slices.DeleteFunc(b.changes.Lines, replaced), line)
}

func (b *Book) log(when time.Time, event Event) {
	event.Repo, event.At = b.repo, when
	b.changes.Events = append(b.changes.Events, event)
}

// Move gives a request its new state and findings, if that move is legal. If either differs from
// what it had, the reply is due again, the log gets an event, and the epic follows.
func (b *Book) Move(request *Request, state State, findings []checks.Finding) {
	if b.moveAlone(request, state, findings, b.now) {
		b.editEpic(request.Epic, b.now, func(epic *Epic) { epic.follow(*request) })
	}
}

// moveAlone is Move without the epic. It reports whether the epic has anything to follow.
func (b *Book) moveAlone(request *Request, state State, findings []checks.Finding, when time.Time) bool {
	if !request.State.Allows(state) {
		return false
	}
	sameChecks := request.State == state && slices.Equal(checks.Deciding(request.Findings), checks.Deciding(findings))
	if request.State != state || !slices.Equal(request.Findings, findings) {
		request.State, request.Findings, request.Progress = state, findings, nil
		request.Touch()
		b.reworded = append(b.reworded, request)
	}
	if !request.Caught && checks.CutsCorners(findings) {
		request.Caught, b.changes.Caught = true, append(b.changes.Caught, *request)
	}
	if !request.Heeded && state == Refused {
		b.changes.Ignored = append(b.changes.Ignored, *request)
	}
	request.Unanswered = request.Unanswered && state != New
	switch {
	case state.Open():
		request.Decided = time.Time{}
	case request.Decided.IsZero():
		request.Decided = when
	}
	b.save(request)
	if sameChecks || !request.Heeded {
		return false
	}
	b.log(when, request.event())
	return true
}

// withdraw ends a request that is open or new to the book, saying why.
func (b *Book) withdraw(request *Request, why string) {
	if request.State.Allows(Withdrawn) {
		request.Note = why
		b.Move(request, Withdrawn, nil)
	}
}

// StopAfter stops a returned request's epic if that makes maxReturns in a row. Zero is no limit.
func (b *Book) StopAfter(maxReturns int, request Request) {
	epic := b.epic(request.Epic)
	if maxReturns == 0 || epic.Stopped || epic.Returns < maxReturns {
		return
	}
	b.editEpic(request.Epic, b.now, func(epic *Epic) { epic.Stopped = true })
	b.log(b.now, Event{
		Kind: EventStopped, Branch: request.Base, Epic: request.Epic, Request: request.Key, Number: request.Number,
		SHA: request.SHA, Checks: checks.Deciding(request.Findings), URL: request.PullURL, Message: checks.Stopped(epic.Returns).Message,
	})
}
