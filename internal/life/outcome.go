package life

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

const (
	// tries is how many passes in a row must fail on a request before it is set aside.
	tries = 3
	// A request that has an answer, and perhaps runs under way, keeps them for a while longer: for
	// patienceAmongOthers while it holds up others, and else for patienceAlone, as in an outage.
	patienceAmongOthers = 20 * time.Second
	patienceAlone       = 10 * time.Minute
	// longestSetAside, in polls, bounds how long a request sits out.
	longestSetAside = 30
)

// Outcome is what a pass made of a request.
type Outcome struct {
	Verdict  checks.Verdict
	Findings []checks.Finding
	Merge    object.ID // for Landed and AlreadyLanded; the sha itself if that is a commit of the branch
	Head     object.ID // the live head that was judged
	Position int       // in the queue, from 1; zero if it is not in it
	Handoff  *protocol.Handoff
	Proof    *record.Proof // with Landed, if the tests check applied
	Resolved []string      // with Landed
	SetAside bool          // it should sit some passes out, so that the rest can land
	Lagging  bool          // there is no verdict yet: the push may still be on the way
	Err      error         // there is no verdict: it could not be checked or pushed; Findings may say why
	Trouble  string        // Err, as an admin may read it
}

// With is the answer that a verdict gives, on the server and on the command line alike. Where
// nothing is pushed, as in observe mode and in `check`, passing is the last word.
func (a Answer) With(outcome Outcome, pushes bool) Answer {
	a.Findings = outcome.Findings
	switch outcome.Verdict {
	case checks.Refused:
		a.State = Refused
	case checks.Pass:
		a.State = Passed
		if pushes {
			a.State = Queued
		}
	case checks.Landed, checks.AlreadyLanded:
		if outcome.Merge == a.SHA {
			// The branch was reset to a commit of the base. LANDED would tell its worker that the work is safe.
			a.State, a.Findings = Refused, []checks.Finding{checks.NothingToLand(a.Base)}
			break
		}
		a.State, a.Merge, a.Earlier, a.Note = Landed, outcome.Merge, outcome.Verdict == checks.AlreadyLanded, ""
		a.Proof, a.Resolved = outcome.Proof, outcome.Resolved
	default:
		a.State = Waiting
	}
	return a
}

// Changes reports whether an outcome is news to a request, and so must be settled.
func (o Outcome) Changes(request Request) bool {
	switch {
	case o.Lagging, errors.Is(o.Err, ErrUnheard):
		return false
	case o.Err != nil, o.SetAside, request.Failures > 0, request.Head != o.Head, request.Queued.IsZero() != (o.Position == 0):
		return true
	case o.Verdict == checks.Pass:
		return request.State != Queued
	}
	return o.Verdict != checks.Waiting || request.State != Waiting || !slices.Equal(request.Findings, o.Findings)
}

// Pass is what settling needs to know about the pass that gave an outcome.
type Pass struct {
	Policy
	Branch string
	Poll   time.Duration
	// OthersWait is set when a request that could be checked is in the queue, or about to join it.
	OthersWait bool
}

// Settle gives a request its outcome. What was withdrawn meanwhile stays so, unless it is on the branch by now.
func (b *Book) Settle(key string, outcome Outcome, pass Pass) {
	request := b.request(key)
	if request == nil || !request.State.Open() && (outcome.Verdict != checks.Landed || request.Merge != "") {
		return
	}
	if outcome.Err == nil {
		request.Failures, request.Failing, request.Trouble, request.Head = 0, time.Time{}, "", outcome.Head
	} else {
		request.Failures, request.Failing = request.Failures+1, cmp.Or(request.Failing, b.now)
		request.Trouble = outcome.Trouble
		if !outcome.SetAside && !b.isOverdue(*request, pass) {
			b.save(request)
			return
		}
		if len(outcome.Findings) == 0 {
			outcome.Findings = []checks.Finding{checks.Unchecked()}
		}
		outcome = Outcome{Verdict: checks.Waiting, Findings: outcome.Findings, SetAside: true}
	}
	b.seat(request, outcome, pass.Poll)
	request.Base, request.Handoff = pass.Branch, cmp.Or(outcome.Handoff, request.Handoff)
	answer := request.With(outcome, !pass.Observe)
	request.Merge, request.Earlier, request.Note = answer.Merge, answer.Earlier, answer.Note
	request.Proof, request.Resolved = answer.Proof, answer.Resolved
	if len(answer.TestsToApprove()) > 0 {
		request.TestsShown = cmp.Or(request.TestsShown, b.now)
	}
	switch answer.State {
	case Passed:
		request.Note = NoteObserved
	case Landed:
		request.Decided, request.Unfiled = time.Time{}, pass.Desk && !answer.Earlier
	}
	b.Move(request, answer.State, answer.Findings)
	if answer.State == Refused {
		b.StopAfter(pass.MaxReturns, *request)
	}
}

func (b *Book) isOverdue(request Request, pass Pass) bool {
	patience := patienceAlone
	switch {
	case request.State == New, slices.Contains(checks.Deciding(request.Findings), checks.Retry):
		patience = 0 // it has no answer to lose
	case request.State == Queued && pass.OthersWait:
		patience = patienceAmongOthers
	}
	return request.Failures >= tries && b.now.Sub(request.Failing) >= patience
}

// seat keeps a request's place in the queue up to date, and how long it sits out.
func (b *Book) seat(request *Request, outcome Outcome, poll time.Duration) {
	if outcome.SetAside {
		request.RetryAt = b.now.Add(min(poll<<min(request.SetAside, 10), longestSetAside*poll))
		request.SetAside++
	}
	if outcome.Position == 0 {
		request.Queued = time.Time{}
	} else if request.Queued.IsZero() {
		request.Queued, request.Position = b.now, outcome.Position
	}
}
