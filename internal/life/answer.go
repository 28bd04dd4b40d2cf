package life

import (
	"slices"

	"landbot/internal/checks"
	"landbot/internal/protocol"
)

// hearAnswer ends the wait of a blocked worker. The worker itself may say so, if it was answered elsewhere.
func (b *Book) hearAnswer(h Hearing, line Spoken) {
	epic := b.epic(line.Epic)
	objections := objectToWithdrawal(h.Speaker, epic.worker())
	if objections == nil && epic.State != EpicBlocked && !h.History {
		objections = []checks.Finding{checks.NotBlocked(line.Epic)}
	}
	if objections != nil {
		b.ignore(h, line, objections...)
		return
	}
	askedSince := func(other Line) bool { return other.Verb == protocol.Blocked && other.Said.Compare(line.Said) > 0 }
	if epic.State != EpicBlocked || slices.ContainsFunc(b.linesOf(line.Epic), askedSince) {
		return
	}
	b.keep(h, line)
	b.unblock(line.Epic)
}

// NoteAnswered ends that wait for an answer that an owner gave on a card.
func (b *Book) NoteAnswered(id protocol.EpicID, by, url string) {
	if b.epic(id).State == EpicBlocked {
		b.log(b.now, Event{Kind: EventAnswered, Epic: b.epic(id).ID, By: by, URL: url})
		b.unblock(id)
	}
}

// unblock starts the time after which the worker counts as silent anew.
func (b *Book) unblock(id protocol.EpicID) {
	b.editEpic(id, b.now, func(epic *Epic) { epic.State, epic.Reason, epic.HeadMoved = EpicWorking, "", b.now })
}
