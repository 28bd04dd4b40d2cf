package life

import (
	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// Cancel withdraws an epic's open requests on an admin's word, and lists their shas.
func (b *Book) Cancel(id protocol.EpicID) (shas []object.ID) {
	for _, request := range b.requestsOf(id) {
		if request.State.Open() {
			shas = append(shas, request.SHA)
			b.withdraw(request, NoteByAdmin)
		}
	}
	if len(shas) > 0 {
		b.editEpic(id, b.now, func(epic *Epic) { epic.State = EpicCancelled })
	}
	return shas
}
