package life

import (
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

// hearReady makes a request of a READY line, or refuses it on the spot.
func (b *Book) hearReady(h Hearing, line Spoken) {
	objections := objectToReady(h.Speaker, h.Pull.OpenedBy())
	if h.Editor == "" {
		objections = []checks.Finding{checks.UnknownEditor()}
	}
	findings := append(checks.Misspoken(line.Line, h.Pull.URL), objections...)
	if h.History && !h.Pull.Open || h.Old && len(findings) > 0 {
		return
	}
	request := b.newRequest(line.Key, line.Epic, line.SHA, h.Pull, h.Speaker.Account, line.Said)
	request.Leads, request.Heeded = h.Speaker.Leads(), len(findings) == 0
	if line.Fault != nil && request.SHA == "" {
		request.SHA = object.ID(quote.Clip(strings.ToLower(line.Fault.Given), 70))
	}
	before := b.request(line.Key)
	reply := h.Answered[line.Key]
	switch {
	case before != nil && (before.State.Open() || before.Merge != ""):
		return
	case before != nil:
		// A line that was edited away and back in takes its old reply over.
		request.Reply, request.Version, request.TestsShown = before.Reply, before.Version, before.TestsShown
		request.Reply.Shown = ""
	case reply.Answer != nil:
		request.Reply = Reply{ID: reply.ID, Shown: reply.Answer.State}
		// Anyone with write access can edit a reply, so it is believed only where it lands nothing.
		if shown := reply.Answer; shown.State == Refused || shown.State == Withdrawn || shown.State == Passed {
			request.Note = shown.Note
			b.supersede(request)
			b.Move(request, shown.State, shown.Findings)
			return
		}
	}
	if len(findings) > 0 {
		b.Move(request, Refused, findings)
		return
	}
	b.open(request)
}

func (b *Book) newRequest(key string, epic protocol.EpicID, sha object.ID, pull Pull, by Account, said Moment) *Request {
	return &Request{
		Repo: b.repo, Answer: Answer{Key: key, Epic: epic, SHA: sha, Base: pull.Base},
		Number: pull.Number, PullURL: pull.URL, Author: pull.Author, AuthorID: pull.AuthorID, Title: quote.Clip(pull.Title, maxTitle),
		By: by.Login, ByID: by.ID, Said: said, Heard: b.now, Heeded: true,
	}
}

// open lets a request be judged. The newest line wins, in whatever order they were heard.
func (b *Book) open(request *Request) {
	b.supersede(request)
	if why := b.overtaken(request); why != "" {
		b.withdraw(request, why)
		return
	}
	b.Move(request, New, nil)
}

// supersede withdraws the older requests on a new one's pull request, whatever becomes of the new one.
func (b *Book) supersede(request *Request) {
	for _, other := range b.requestsOn(request.Number) {
		if request.Heeded && other.Said.Compare(request.Said) <= 0 {
			b.withdraw(other, NoteSuperseded)
		}
	}
}

// overtaken says why a request is out of date, if it is.
func (b *Book) overtaken(request *Request) string {
	for _, other := range b.requestsOn(request.Number) {
		if other.Heeded && other.Key != request.Key && other.Said.Compare(request.Said) > 0 {
			return NoteSuperseded
		}
	}
	for _, line := range b.linesOf(request.Epic) {
		if line.reaches(request.openedBy(), request.Said) {
			return NoteWithdrawnBy(line.By, string(line.Verb))
		}
	}
	return ""
}
