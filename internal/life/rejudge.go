package life

import (
	"landbot/internal/checks"
	"landbot/internal/protocol"
)

// SubjectOfRejudging is what Rejudge needs.
func SubjectOfRejudging(id protocol.EpicID) Subject {
	return Subject{Epics: []protocol.EpicID{id}, Neighbours: true}
}

// Rejudge reopens an epic's newest request after a change to what a check asks of it. It leaves one
// that needs a new commit anyway, or whose worker has gone on.
func (b *Book) Rejudge(id protocol.EpicID, changed checks.ID) {
	newest := b.newestOf(id)
	if newest != nil && b.epic(id).State == EpicReturned && checks.Hinges(newest.Findings, changed) {
		b.reopen(newest)
	}
}

// clearFalseAlarm reopens the epic's newest request if the approval clears all that refused its sha.
func (b *Book) clearFalseAlarm(approval Spoken) {
	newest := b.newestOf(approval.Epic)
	if newest != nil && newest.SHA == approval.SHA && checks.Clearable(newest.Findings) {
		b.reopen(newest)
	}
}

func (b *Book) newestOf(id protocol.EpicID) *Request {
	heeded := b.requestsWhere(func(request *Request) bool { return request.Heeded && request.Epic.Is(id) })
	if len(heeded) == 0 {
		return nil
	}
	return heeded[len(heeded)-1]
}

// reopen takes a refusal back, so that one READY never counts as two returns.
func (b *Book) reopen(request *Request) {
	if request.State != Refused || b.overtaken(request) != "" {
		return
	}
	b.editEpic(request.Epic, b.now, func(epic *Epic) { epic.Returns = max(0, epic.Returns-1) })
	b.Move(request, New, nil)
}
