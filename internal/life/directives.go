package life

import (
	"cmp"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

var lineEvents = map[protocol.Verb]EventKind{
	protocol.Blocked: EventBlocked, protocol.Paused: EventPaused, protocol.Cancel: EventCancelled,
	protocol.Brief: EventBriefed, protocol.Grant: EventGranted, protocol.Approve: EventApproved, protocol.Answer: EventAnswered,
}

var withdrawnStates = map[protocol.Verb]EpicState{
	protocol.Blocked: EpicBlocked, protocol.Paused: EpicPaused, protocol.Cancel: EpicCancelled,
}

func (h Hearing) stored(line Spoken) Line {
	return Line{
		Line: line.Line, Key: line.Key, Number: h.Number, By: h.Speaker.Login, ByID: h.Speaker.ID,
		Leads: h.Speaker.Leads(), Link: h.URL, Said: line.Said,
	}
}

// keep stores a line that takes effect, and logs it.
func (b *Book) keep(h Hearing, line Spoken) {
	b.saveLine(h.stored(line))
	if !h.Old {
		b.log(b.now, Event{
			Kind: lineEvents[line.Verb], Epic: line.Epic, Request: line.Key, Number: h.Number,
			By: h.Speaker.Login, SHA: line.SHA, URL: h.URL, Message: quote.Clip(line.Reason, maxReason),
		})
	}
}

// hearWithdrawal ends the epic's open requests. It errs towards stopping: a line whose editor is
// unknown is taken as its author's, since anyone who can edit it could as well close the pull request.
func (b *Book) hearWithdrawal(h Hearing, line Spoken) {
	epic := *b.epic(line.Epic)
	if objections := objectToWithdrawal(h.Speaker, cmp.Or(h.Pull.OpenedBy(), epic.worker())); objections != nil {
		b.ignore(h, line, objections...)
		return
	}
	outdated := false
	for _, request := range b.requestsOf(line.Epic) {
		outdated = outdated || request.Heeded && request.Said.Compare(line.Said) > 0
		if h.stored(line).reaches(request.openedBy(), request.Said) {
			b.withdraw(request, NoteWithdrawnBy(h.Speaker.Login, string(line.Verb)))
		}
	}
	anothers := !h.Speaker.Leads() && epic.Worker != "" && !h.Speaker.Is(epic.worker())
	tooLate := line.Verb == protocol.Cancel && epic.State == EpicLanded
	bygone := h.History && h.OnPull && !h.Pull.Open
	if outdated || anothers || tooLate || bygone || !h.Speaker.HasRole() {
		b.saveLine(h.stored(line)) // it says nothing about where the epic stands now
		return
	}
	b.keep(h, line)
	b.editEpic(line.Epic, b.now, func(epic *Epic) {
		epic.State, epic.Reason, epic.Checks, epic.Thread = withdrawnStates[line.Verb], quote.Clip(line.Reason, maxReason), nil, h.Number
		if h.OnPull {
			epic.attach(h.Pull)
		}
	})
}

// hearApproval keeps an owner's approval of one sha.
func (b *Book) hearApproval(h Hearing, line Spoken) {
	_, objections := h.Policy.approval(line.Line, h.Speaker, h.Pull.OpenedBy())
	if !h.Policy.signsApprovals() && h.editorIsUnknown(line) {
		objections = []checks.Finding{checks.UnknownEditor()}
	}
	if objections != nil {
		b.ignore(h, line, objections...)
		return
	}
	b.keep(h, line)
	b.clearFalseAlarm(line)
}

// hearBrief keeps a brief or grant, and answers with the scope as it now reads.
func (b *Book) hearBrief(h Hearing, line Spoken) {
	objections := h.Policy.objectToBrief(h.Speaker, h.Pull.OpenedBy())
	if h.Speaker.Leads() && h.editorIsUnknown(line) {
		objections = []checks.Finding{checks.UnknownEditor()}
	}
	if objections != nil {
		b.ignore(h, line, objections...)
		return
	}
	b.keep(h, line)
	briefs := slices.DeleteFunc(b.linesOf(line.Epic), func(other Line) bool { return !other.Assigns() })
	terms := Assign(briefs, h.Landings[line.Epic.Key()])
	b.respond(h, line, Response{Assignment: terms.Assignment, Briefed: terms.Briefed})
	if h.Old {
		return
	}
	// A brief for another branch gives the epic to other work.
	if !terms.Briefed || b.branchOf(line.Epic, terms.Branch) == terms.Branch {
		b.Rejudge(line.Epic, checks.Scope)
	}
	if line.Verb != protocol.Brief {
		return
	}
	b.editEpic(line.Epic, b.now, func(epic *Epic) {
		epic.Returns, epic.Stopped, epic.Thread = 0, false, h.Number
		// A brief that a landing has used up is one that is heard again, after a lost database.
		if epic.State == EpicQueued || epic.State == EpicWaiting || !terms.Briefed {
			return
		}
		if epic.Branch != terms.Branch || !epic.State.Active() {
			epic.Number, epic.PullURL, epic.Head, epic.Questions = 0, "", "", nil
		}
		epic.State, epic.Branch, epic.Reason, epic.Checks, epic.HeadMoved = EpicWorking, terms.Branch, "", nil, b.now
	})
}

// branchOf is the branch of an epic's newest request, as far as that is known.
func (b *Book) branchOf(id protocol.EpicID, otherwise string) string {
	if newest := b.newestOf(id); newest != nil && newest.Handoff != nil {
		return newest.Handoff.Branch
	}
	return cmp.Or(b.epic(id).Branch, otherwise)
}
