package life

import (
	"slices"
	"strings"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

// Work is what an epic's branch holds before its READY.
type Work struct {
	Epic    protocol.EpicID
	Head    object.ID
	Handoff *protocol.Handoff // nil if it was not read
}

// NoteWork notes a new head of an epic's work. pull is nil if it has none.
func (b *Book) NoteWork(work Work, pull *Pull) {
	b.editEpic(work.Epic, b.now, func(epic *Epic) {
		if !epic.State.Active() && (pull == nil || pull.Number == epic.Number || work.Head == epic.SHA) {
			return // the forge is slow to close what has ended
		}
		moved := epic.Head != "" && epic.Head != work.Head && work.Head != epic.SHA
		resumed := moved && slices.Contains([]EpicState{EpicReturned, EpicReverted, EpicDropped, EpicPaused}, epic.State)
		if resumed && !epic.Stopped || !epic.State.Active() {
			epic.State, epic.Checks = EpicWorking, nil
		}
		if pull != nil {
			epic.attach(*pull)
			epic.Thread = pull.Number
		}
		if epic.Head != work.Head {
			epic.Head, epic.HeadMoved = work.Head, b.now
		}
		if work.Handoff != nil {
			epic.Session, epic.Questions = work.Handoff.Session, work.Handoff.Questions
		}
	})
}

// EndsWithItsPull reports whether closing its pull request would end an epic. One that has a
// request under way gets its verdict, and one whose landing was undone awaits a fix.
func (e Epic) EndsWithItsPull() bool {
	return e.Number != 0 && slices.Contains([]EpicState{EpicWorking, EpicBlocked, EpicPaused, EpicReturned}, e.State)
}

// NoteClosed ends an epic whose pull request was closed with no landing. It needs SubjectOf.
func (b *Book) NoteClosed(id protocol.EpicID, pull Pull) {
	landed := slices.ContainsFunc(b.requestsOn(pull.Number), func(request *Request) bool { return request.Merge != "" })
	if epic := b.epic(id); !pull.Open && !landed && epic.Number == pull.Number && epic.EndsWithItsPull() {
		b.editEpic(id, b.now, func(epic *Epic) { epic.State = EpicCancelled })
	}
}

// Quiet reports whether a pull request has been left alone for so long that it counts as READY.
func Quiet(pull Pull, work Work, epic Epic, after time.Duration, now time.Time) bool {
	blocked := work.Handoff != nil && work.Handoff.Status == "blocked"
	return !pull.Draft && !blocked && pull.Head == work.Head &&
		now.Sub(pull.Updated) >= after && now.Sub(epic.HeadMoved) >= after
}

// EpicOfTitle is the id that a title such as "wc-3: count words" starts with, or empty.
func EpicOfTitle(title string) protocol.EpicID {
	before, _, titled := strings.Cut(title, ":")
	if id, valid := protocol.ParseEpicID(before); titled && valid {
		return id
	}
	return ""
}

// EpicsOf lists the epics that a pull request's own author names: in its title, and in the lines
// of its body and comments.
func EpicsOf(pull Pull, comments []Text) []protocol.EpicID {
	named := []protocol.EpicID{EpicOfTitle(pull.Title)}
	for _, text := range append([]Text{pull.Body}, comments...) {
		if !text.WrittenBy().Is(pull.OpenedBy()) {
			continue
		}
		for _, line := range protocol.ParseText(text.Body) {
			if !slices.ContainsFunc(named, line.Epic.Is) {
				named = append(named, line.Epic)
			}
		}
	}
	return slices.DeleteFunc(named, func(id protocol.EpicID) bool { return id == "" })
}
