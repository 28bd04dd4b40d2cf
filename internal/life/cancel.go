package life

import (
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

// Cancel withdraws an epic's open requests on an admin's word, and lists their shas. The reason may be empty.
func (b *Book) Cancel(id protocol.EpicID, reason string) (shas []object.ID) {
	reason = quote.OneLine(reason)
	for _, request := range b.requestsOf(id) {
		if request.State.Open() {
			shas = append(shas, request.SHA)
			b.withdraw(request, noteCancelled(reason))
		}
	}
	if len(shas) > 0 {
		b.editEpic(id, b.now, func(epic *Epic) { epic.State, epic.Reason = EpicCancelled, quote.Clip(reason, maxReason) })
	}
	return shas
}
