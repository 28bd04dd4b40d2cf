package life

import (
	"fmt"
	"time"

	"landbot/internal/protocol"
)

// impliedText stands for the id of the text that an implied READY does not have.
const impliedText = -1

// Cause is what stands for a READY line: an approving review, green checks or a long quiet.
type Cause struct {
	By     Account
	Review int64 // the approving review, if it is one
}

// Implied reports whether something other than a line made the request.
func (r Request) Implied() bool { return r.Said.Text == impliedText }

// ImpliedEpic names the work of a pull request that names no epic itself.
func ImpliedEpic(pull Pull) protocol.EpicID {
	return protocol.EpicID(fmt.Sprintf("pr-%d", pull.Number))
}

// SubjectOf is what SpokenFor and Imply need.
func SubjectOf(pull Pull, epic protocol.EpicID) Subject {
	return Subject{Pulls: []int{pull.Number}, Epics: []protocol.EpicID{epic}}
}

// SpokenFor reports whether nothing should be implied about a pull request: its head has had a
// request, or the last word on its epic was a withdrawal. A refusal of what was said before since
// does not count.
func (b *Book) SpokenFor(pull Pull, epic protocol.EpicID, since time.Time) bool {
	var lastReady Moment
	for _, request := range b.requestsOn(pull.Number) {
		if !request.Heeded {
			continue
		}
		answered := request.State == Refused && request.Said.At.Before(since)
		if !answered && (request.SHA == pull.Head || request.Head == pull.Head && request.State.Open()) {
			return true
		}
		if !request.Implied() {
			lastReady = request.Said
		}
	}
	withdrawn := false
	for _, line := range b.linesOf(epic) {
		withdrawn = line.Verb != protocol.Brief && (withdrawn || line.reaches(pull.OpenedBy(), lastReady))
	}
	return withdrawn
}

// Imply makes the request for a pull request's head that nobody wrote a line for, once for each cause.
func (b *Book) Imply(pull Pull, epic protocol.EpicID, cause Cause) {
	key := Key(fmt.Sprint(pull.Number), "implied", string(pull.Head), fmt.Sprint(cause.Review))
	if b.request(key) == nil {
		b.open(b.newRequest(key, epic, pull.Head, pull, cause.By, Moment{At: pull.Updated.UTC(), Text: impliedText}))
	}
}
