package life

import (
	"fmt"

	"landbot/internal/protocol/quote"
)

// The notes that a reply can carry.
const (
	NoteObserved   = "landbot only observes this repository, so it lands nothing. Merge this as you do today."
	NoteSuperseded = "A newer READY on this pull request takes its place."
	NoteErased     = "The READY line was edited away or deleted."
	NoteByAdmin    = "An admin cancelled it."
	NoteLeftOpen   = "The pull request stays open: it has commits after the sha that landed."
	NoteClosed     = "The forge did not show this pull request as merged, so landbot closed it. The work is on the branch."
)

// NoteWithdrawnBy says which line withdrew a READY.
func NoteWithdrawnBy(login, verb string) string {
	return fmt.Sprintf("%s wrote %s.", quote.Code(login), verb)
}

func noteCancelled(reason string) string {
	if reason == "" {
		return NoteByAdmin
	}
	return NoteByAdmin + " The reason: " + quote.Code(reason)
}
