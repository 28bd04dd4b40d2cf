package life

import (
	"time"

	"landbot/internal/protocol/quote"
)

// Pause is what a worker is told of a pause on its repository.
type Pause struct {
	Reason string    `json:"reason,omitempty"`
	Until  time.Time `json:"until,omitzero"` // zero: until an admin resumes it
}

// NewPause keeps no more of the reason than a reply can hold.
func NewPause(reason string, until time.Time) *Pause {
	return &Pause{Reason: quote.Clip(reason, maxReason), Until: until.UTC()}
}

// Tells reports whether an answer says that this pause holds it, or for nil that none does.
func (a Answer) Tells(pause *Pause) bool {
	if a.Pause == nil || pause == nil {
		return a.Pause == pause
	}
	return a.Pause.Reason == pause.Reason && a.Pause.Until.Equal(pause.Until)
}

// NotePause makes an open request's reply say which pause holds it; nil is none.
func (b *Book) NotePause(key string, pause *Pause) {
	request := b.request(key)
	if request == nil || !request.State.Open() || request.Tells(pause) {
		return
	}
	request.Pause = pause
	if request.State != New { // which has no reply yet
		request.Touch()
	}
	b.save(request)
}
