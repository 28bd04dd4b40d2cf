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
	// Lag is how long landbot waits in silence for a webhook or a push that may be on its way.
	Lag = 60 * time.Second
	// headStart is what the priority label is worth. It is bounded, so that no request starves.
	headStart = time.Hour
)

// ErrUnheard is the unknown fact that something was said and has not been heard yet. It may be a CANCEL.
var ErrUnheard = errors.New("a text about this request has not been heard yet")

// Fact is a value, or else why it could not be read. On an unknown fact nothing lands, and nobody is refused.
type Fact[T any] struct {
	Value   T
	Unknown error
}

// Read makes a fact of what a lookup returned.
func Read[T any](value T, err error) Fact[T] { return Fact[T]{value, err} }

// Snapshot is all that a pass knows about an open request before it asks git.
type Snapshot struct {
	Request Request
	Epic    Epic
	Lines   []Line // its epic's, oldest first
	// Unheard is since when a text on its pull request, or about its epic, waits to be heard; or zero.
	Unheard time.Time

	Pull     Fact[Pull]
	Speakers Fact[map[Account]Speaker] // today's roles of those who said its READY and its lines
	Labeler  Fact[Speaker]             // of the priority label; the zero Speaker if it has none
}

// Admission is what a pass does with an open request.
type Admission struct {
	// Findings, if there are any, are its verdict, and git is not asked.
	Findings []checks.Finding
	// Unknown is why it can be neither judged nor refused. It keeps its place and its answer.
	Unknown error
	// Overdue is set when it has been unknown for too long to keep others waiting.
	Overdue bool

	Place    time.Time // in the queue; Request.Said breaks a tie
	Briefs   []Line    // the briefs and grants that count, oldest first
	Approval *record.Approval
	// ClearsTests is set when Approval also lets through what the tests check found.
	ClearsTests bool
	approved    Line
}

// Admit decides what a pass does with a request. Every line is judged again, by today's config and
// by this pull request, since it may have been written under another config, or elsewhere.
func Admit(s Snapshot, policy Policy, now time.Time) Admission {
	request, author := s.Request, s.Pull.Value.OpenedBy()
	admission := Admission{Place: cmp.Or(request.Queued, now)}
	if s.Labeler.Value.Leads() {
		admission.Place = admission.Place.Add(-headStart)
	}
	unknown := cmp.Or(s.Pull.Unknown, s.Speakers.Unknown, s.Labeler.Unknown)
	objections := objectToReady(s.Speakers.Value[request.SaidBy()], request.openedBy())
	switch {
	case !s.Unheard.IsZero():
		admission.Unknown, admission.Overdue = ErrUnheard, now.Sub(s.Unheard) > 2*Lag
	case s.Epic.Stopped && policy.MaxReturns > 0:
		admission.Findings = []checks.Finding{checks.Stopped(s.Epic.Returns)}
	case unknown != nil:
		admission.Unknown = unknown
	case objections != nil && !request.Implied():
		admission.Findings = objections
	}
	for _, line := range s.Lines {
		admission.count(line, request.SHA, policy, s.Speakers.Value[line.SaidBy()], author)
	}
	return admission
}

// AdmitGiven is Admit for the command line, where whoever holds the key gives a READY, and beside
// it the briefs, grants and approvals that they have.
func AdmitGiven(ready protocol.Line, given []protocol.Line, policy Policy) (admission Admission) {
	for _, line := range given {
		if line.Epic.Is(ready.Epic) {
			admission.count(Line{Line: line, ClearsTests: line.Verb == protocol.Approve}, ready.SHA, policy, KeyHolder, Account{})
		}
	}
	return admission
}

// count takes a brief, a grant or an approval of the sha, if it comes from someone who may say it.
// The newest approval counts, but one that clears the tests check gives way only to another that does.
func (a *Admission) count(line Line, sha object.ID, policy Policy, speaker Speaker, author Account) {
	if line.Assigns() && policy.objectToBrief(speaker, author) == nil {
		a.Briefs = append(a.Briefs, line)
	}
	if line.Verb != protocol.Approve || line.SHA != sha || a.ClearsTests && !line.ClearsTests {
		return
	}
	if approval, _ := policy.approval(line.Line, speaker, author); approval != nil {
		approval.URL = line.Link
		a.Approval, a.ClearsTests, a.approved = approval, line.ClearsTests, line
	}
}

// Voices lists the accounts whose roles Admit needs.
func (s Snapshot) Voices() []Account {
	voices := []Account{s.Request.SaidBy()}
	for _, line := range s.Lines {
		if (line.Assigns() || line.Verb == protocol.Approve) && !slices.Contains(voices, line.SaidBy()) {
			voices = append(voices, line.SaidBy())
		}
	}
	return voices
}
