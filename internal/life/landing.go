package life

import (
	"cmp"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// Landing is a merge on a branch's first-parent chain, and what has become of its work since.
type Landing struct {
	Epic     protocol.EpicID // empty for an override
	Ready    object.ID
	Merge    object.ID
	Pull     int           // the number in its record; zero if that names none
	Brief    string        // the key of the newest brief or grant that it used
	Time     time.Time     // git's date
	Proof    *record.Proof // nil if the tests check did not apply
	Resolved []string      // the paths whose conflicts landbot settled
	// Followers lists the epics that landed AFTER it, and whose work stands.
	Followers []protocol.EpicID
	Revert    Revert // zero while its work stands
	// Turned is the newest first-parent commit that took its work away or brought it back, if any did.
	Turned     object.ID
	TurnedTime time.Time
}

// Revert says how a landing's work left its branch.
type Revert struct {
	// Commit says that it reverts the work. It is Turned itself, or a commit that Turned merged.
	Commit   object.ID
	Recorded bool // landbot made it
	// By and Reason are those of the REVERT line that asked for it. By is empty for the watch.
	By, Reason string
}

// Reverted reports whether the branch has lost the landing's work.
func (l Landing) Reverted() bool { return l.Revert.Commit != "" }

// Sighting is a landing as an audit came upon it.
type Sighting struct {
	Landing
	Branch string
	Policy Policy
	// These are the record's, and are needed only if the merge has arrived.
	Request  string // the key of its READY; empty for `landbot land` and an override
	Pull, By string
	// Arrived is set when the merge is new to the audit and its record is verified, and Turns when
	// the commit Turned is new. With neither, only what is stored about the landing already is put right.
	Arrived, Turns bool
	Handoff        *protocol.Handoff // at Ready; needed only if the store lacks it
	// Brings lists the keys of requests, beside the epic's own, whose shas the merge brought in.
	Brings []string
}

// Subject is what Follow needs.
func (s Sighting) Subject() Subject {
	subject := Subject{Keys: append(slices.Clone(s.Brings), s.Request)}
	if s.Epic != "" {
		subject.Epics = []protocol.EpicID{s.Epic}
	}
	return subject
}

// Follow makes requests and epics say what the branch says, with git's dates. So a crash after a
// push loses nothing, and neither does a lost database.
func (b *Book) Follow(s Sighting) {
	if s.Arrived {
		b.arrive(s)
	}
	for _, request := range b.requestsWhere(func(request *Request) bool { return request.Merge == s.Merge && request.Base == s.Branch }) {
		b.turn(request, s)
	}
	if s.Epic != "" && !slices.ContainsFunc(b.requests, func(r *Request) bool { return r.Merge == s.Merge }) {
		b.turnEpic(s)
	}
}

// dated keeps a commit that claims to be from the future from staying on top of every list.
func (b *Book) dated(commit time.Time) time.Time {
	if commit.After(b.now) {
		return b.now
	}
	return commit
}

func (b *Book) arrive(s Sighting) {
	if slices.ContainsFunc(b.requests, func(request *Request) bool { return request.Merge == s.Merge && !request.Earlier }) {
		return
	}
	when := b.dated(s.Time)
	if own := b.ownRequest(s); own != nil {
		own.Handoff, own.Unfiled, own.Earlier = cmp.Or(own.Handoff, s.Handoff), s.Policy.Desk, false
		b.land(own, s, when)
		return
	}
	logged := false
	for _, request := range b.brought(s) {
		request.Earlier = request.State.Open() && request.Heard.After(s.Time)
		logged = logged || !request.Earlier
		b.land(request, s, when)
	}
	if known := b.epic(s.Epic); !logged && s.Epic != "" && known.Merge != s.Merge {
		b.log(when, s.event(EventLanded, s.Merge))
		b.editEpic(s.Epic, when, func(epic *Epic) {
			epic.State, epic.SHA, epic.Merge, epic.Base, epic.Request, epic.Checks = EpicLanded, s.Ready, s.Merge, s.Branch, "", nil
			epic.Proof = s.Proof
		})
	}
}

// ownRequest is the request that a record names. One that the store lacks is made from the record.
func (b *Book) ownRequest(s Sighting) *Request {
	_, number, onPull := protocol.PullNumber(s.Pull)
	if s.Request == "" || !onPull {
		return nil
	}
	return cmp.Or(b.request(s.Request), &Request{
		Repo: b.repo, Answer: Answer{Key: s.Request, Epic: s.Epic, SHA: s.Ready},
		Number: number, PullURL: s.Pull, By: s.By, Said: Moment{At: s.Time}, Heard: s.Time,
		Recovered: true, Reply: Reply{Maybe: true},
	})
}

// brought lists the requests whose shas a landing without a request brought in: the newest on each pull request.
func (b *Book) brought(s Sighting) []*Request {
	var newest []*Request
	for _, request := range slices.Backward(b.requests) {
		arrived := request.SHA == s.Ready || slices.Contains(s.Brings, request.Key)
		overtaken := slices.ContainsFunc(newest, func(other *Request) bool { return other.Number == request.Number })
		if arrived && request.Heeded && request.Base == s.Branch && !overtaken {
			newest = append(newest, request)
		}
	}
	return slices.DeleteFunc(newest, func(request *Request) bool { return request.Merge != "" && !request.Dropped })
}

func (b *Book) land(request *Request, s Sighting, when time.Time) {
	request.Base, request.Heeded, request.Note, request.Decided = s.Branch, true, "", when
	request.Merge, request.Revert, request.Dropped = s.Merge, "", false
	request.Proof, request.Resolved = s.Proof, s.Resolved
	if b.moveAlone(request, Landed, nil, when) {
		b.editEpic(request.Epic, when, func(epic *Epic) { epic.follow(*request) })
	}
}

// turn gives a landed request the fate of its merge.
func (b *Book) turn(request *Request, s Sighting) {
	state, revert, findings := Landed, object.ID(""), []checks.Finding(nil)
	if s.Reverted() {
		state, revert, findings = Reverted, s.Turned, []checks.Finding{s.cause(*request)}
	}
	if request.State == state && request.Revert == revert && !request.Dropped {
		return
	}
	request.Revert, request.Dropped = revert, false
	b.moveLanded(request, state, findings, b.dated(cmp.Or(s.TurnedTime, s.Time)))
	if state == Reverted {
		b.StopAfter(s.Policy.MaxReturns, *request)
	}
}

func (s Sighting) cause(request Request) checks.Finding {
	switch {
	case !s.Revert.Recorded:
		return checks.RevertedByHand(s.Branch, s.Revert.Commit)
	case s.Revert.By != "":
		return checks.Recalled(s.Branch, s.Revert.By, s.Revert.Reason, s.Followers)
	case request.Cause != nil:
		return *request.Cause
	}
	return checks.BrokeBase(s.Branch, checks.GateRun{What: "CI failed"})
}

// moveLanded gives a request that has landed a new fate. That is news even if its state and checks
// stay, as when a rewind follows a revert. Its epic follows unless that has gone on to other work.
func (b *Book) moveLanded(request *Request, state State, findings []checks.Finding, when time.Time) {
	request.State, request.Findings = state, findings
	request.Touch()
	b.save(request)
	b.log(when, request.event())
	if epic := b.epic(request.Epic); epic.Request == request.Key || epic.Merge == request.Merge {
		b.editEpic(request.Epic, when, func(epic *Epic) { epic.follow(*request) })
	}
}

// turnEpic is turn for a landing that `landbot land` made, which has no request and no reply.
func (b *Book) turnEpic(s Sighting) {
	state, kind := EpicLanded, EventLanded
	if s.Reverted() {
		state, kind = EpicReverted, EventReverted
	}
	epic := b.epic(s.Epic)
	outdated := s.Turns || epic.State == EpicLanded || epic.State == EpicReverted || epic.State == EpicDropped
	if epic.SHA != s.Ready || cmp.Or(epic.Base, s.Branch) != s.Branch || epic.State == state || !outdated {
		return
	}
	when := b.dated(cmp.Or(s.TurnedTime, s.Time))
	b.log(when, s.event(kind, cmp.Or(s.Turned, s.Merge)))
	b.editEpic(s.Epic, when, func(epic *Epic) { epic.State, epic.Checks = state, nil })
}

func (s Sighting) event(kind EventKind, commit object.ID) Event {
	return Event{Kind: kind, Branch: s.Branch, Epic: s.Epic, By: s.By, SHA: s.Ready, Commit: commit, URL: s.Pull}
}

// Drop notes that a branch was rewritten to a tip that lacks a merge.
func (b *Book) Drop(branch string, merge, tip object.ID) {
	for _, request := range b.requestsWhere(func(request *Request) bool { return request.Merge == merge && !request.Dropped }) {
		request.Revert, request.Dropped = tip, true
		b.moveLanded(request, Reverted, []checks.Finding{checks.Dropped(branch, tip)}, b.now)
	}
	for _, epic := range b.epics {
		if epic.Merge == merge && (epic.State == EpicLanded || epic.State == EpicReverted) {
			b.log(b.now, Event{Kind: EventDropped, Branch: branch, Epic: epic.ID, SHA: epic.SHA, Commit: tip})
			b.editEpic(epic.ID, b.now, func(epic *Epic) { epic.State = EpicDropped })
		}
	}
}
