package life

import (
	"slices"

	"landbot/internal/checks"
	"landbot/internal/protocol"
)

// Hearing is all that is known about a version of a text when its lines take effect.
type Hearing struct {
	Version
	Difference
	Speaker Speaker
	// Heeded is false for someone without a role who has had all their answers. What they add is passed over.
	Heeded bool
	Pull   Pull // the zero Pull on an issue
	Policy Policy
	// Answered holds landbot's own comments that the last poll found, by the key that they answer.
	Answered map[string]OwnComment
	// Landings holds, by the epic's key, what the branch says of each epic that gets a brief, a grant or an AFTER line.
	Landings map[string][]Landing
}

// OwnComment is an answer that landbot wrote earlier. With the database gone, these are all that
// says which lines were answered already, and how.
type OwnComment struct {
	ID       int64
	Answer   *Answer // of a reply
	Accepted bool    // of a response: its line took effect
	Unedited bool
}

// Response is the one answer to a line that is no request.
type Response struct {
	Key      string
	Number   int
	Line     protocol.Line
	Findings []checks.Finding // why it changed nothing; empty for a line that took effect

	Assignment protocol.Assignment
	Briefed    bool

	Precedents Precedents        // of an AFTER line
	Unheard    []protocol.EpicID // the ids in it that landbot does not know
}

// Subject is what Hear needs.
func (h Hearing) Subject() Subject {
	subject := Subject{Keys: h.Erased}
	if h.Heeded {
		subject.Epics = h.Epics()
		for _, line := range h.Added {
			subject.Epics = append(subject.Epics, line.After...)
			// Such a line may reopen a request on another pull request, unless a newer one stands there.
			subject.Neighbours = subject.Neighbours || directs(line.Line)
		}
	}
	if h.Heeded && h.OnPull {
		subject.Pulls = []int{h.Number}
	}
	return subject
}

// editorIsUnknown reports whether someone may have edited the text unseen. That is no doubt about
// a line that landbot's own untouched answer shows it once accepted.
func (h Hearing) editorIsUnknown(line Spoken) bool {
	answer := h.Answered[line.Key]
	return h.Editor == "" && (!answer.Unedited || !answer.Accepted)
}

// Hear lets the lines that a version adds take effect, and ends those that it erases.
func (b *Book) Hear(h Hearing) {
	added := h.Added
	switch {
	case !h.Heeded:
		added = nil
	case !h.Speaker.HasRole():
		added = added[max(0, len(added)-1):] // one answer at most
	}
	for _, line := range added {
		b.obey(h, line)
	}
	b.Erase(h.Erased)
}

func (b *Book) obey(h Hearing, line Spoken) {
	switch {
	case line.Verb == protocol.Ready && h.OnPull:
		b.hearReady(h, line)
	case line.Verb == protocol.Ready:
		b.ignore(h, line, checks.NotOnPull())
	case line.Verb == protocol.After:
		b.hearAfter(h, line)
	case line.Fault != nil:
		b.ignore(h, line, checks.Misspoken(line.Line, "")...)
	case withdraws(line.Line):
		b.hearWithdrawal(h, line)
	case line.Verb == protocol.Approve:
		b.hearApproval(h, line)
		b.weighApproval(line.Key, h.Policy)
	case line.Verb == protocol.Answer:
		b.hearAnswer(h, line)
	case line.Verb == protocol.Revert:
		b.hearRevert(h, line)
	default:
		b.hearBrief(h, line)
	}
}

// Erase ends the requests, grants, approvals and reverts with these keys, since no text holds their
// lines any more. Who took a line out does not matter: nothing lands on words that are gone. Briefs,
// withdrawals and readable AFTER lines stay, since forgetting one could let more land.
func (b *Book) Erase(keys []string) {
	for _, key := range keys {
		if request := b.request(key); request != nil {
			b.withdraw(request, NoteErased)
		}
		revocable := func(line Line) bool {
			return line.Key == key && (line.Verb == protocol.Grant || line.Verb == protocol.Approve || line.Verb == protocol.Revert || line.Fault != nil)
		}
		if slices.ContainsFunc(b.lines, revocable) {
			b.lines, b.changes.Revoked = slices.DeleteFunc(b.lines, revocable), append(b.changes.Revoked, key)
		}
	}
}

// respond queues the one answer to a line, unless the forge has it already.
func (b *Book) respond(h Hearing, line Spoken, response Response) {
	if _, answered := h.Answered[line.Key]; answered || h.Old {
		return
	}
	response.Key, response.Number, response.Line = line.Key, h.Number, line.Line
	b.changes.Responses = append(b.changes.Responses, response)
}

func (b *Book) ignore(h Hearing, line Spoken, findings ...checks.Finding) {
	b.respond(h, line, Response{Findings: findings})
}
