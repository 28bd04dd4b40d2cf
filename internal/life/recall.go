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

// Recall is a REVERT line that has had no outcome yet.
type Recall struct {
	Key    string          `json:"key"` // the line's
	Epic   protocol.EpicID `json:"epic"`
	Number int             `json:"number"`
	Branch string          `json:"branch"`
	// Merge is the landing that it undoes, once a pass has found that.
	Merge   object.ID `json:"merge,omitempty"`
	Failing time.Time `json:"failing,omitzero"` // since when passes have not been able to judge it
}

// hearRevert leaves all that depends on the branch to the next pass, which has fetched it.
func (b *Book) hearRevert(h Hearing, line Spoken) {
	switch {
	case !h.Speaker.Leads():
		b.ignore(h, line, h.Speaker.lacksRole(checks.NotTheirs(h.Speaker.Login, "a coordinator or an owner"))...)
	case !h.OnPull:
		b.ignore(h, line, checks.NotOnLanding())
	case h.History:
		// The work may have been reverted and restored since, and a REVERT acts once.
		b.ignore(h, line, checks.RecallBygone())
	case h.Editor == "":
		b.ignore(h, line, checks.UnknownEditor())
	case h.Policy.Observe:
		b.ignore(h, line, checks.RecallObserved())
	default:
		b.saveLine(h.stored(line))
		b.changes.Recalls = append(b.changes.Recalls, Recall{Key: line.Key, Epic: line.Epic, Number: h.Number, Branch: h.Pull.Base})
	}
}

// RecallSnapshot is all that a pass knows about a recall before it asks git for the revert.
type RecallSnapshot struct {
	Recall   Recall
	Lines    []Line    // its epic's
	Landings []Landing // its epic's
	Unheard  time.Time // as in a Snapshot
	Pull     Fact[Pull]
	Speakers Fact[map[Account]Speaker] // of Voices
}

// Voices lists the accounts whose roles AdmitRecall needs.
func (s RecallSnapshot) Voices() (voices []Account) {
	for _, line := range s.Lines {
		if line.Key == s.Recall.Key || line.Verb == protocol.Approve {
			voices = append(voices, line.SaidBy())
		}
	}
	return voices
}

// RecallAdmission is what a pass does with a recall.
type RecallAdmission struct {
	Over     bool             // its line is gone, or its work is: it ends without a word
	Findings []checks.Finding // it ends with these
	Unknown  error
	Overdue  bool

	Line     Line
	Landing  Landing
	Approval *record.Approval // an owner stands behind it
	approved Line
}

// AdmitRecall decides by today's roles and by what the branch says.
func AdmitRecall(s RecallSnapshot, policy Policy, now time.Time) RecallAdmission {
	recall, pull := s.Recall, s.Pull.Value
	at := slices.IndexFunc(s.Lines, func(line Line) bool { return line.Key == recall.Key })
	if at < 0 {
		return RecallAdmission{Over: true}
	}
	a := RecallAdmission{Line: s.Lines[at], Overdue: !recall.Failing.IsZero() && now.Sub(recall.Failing) >= patienceAmongOthers}
	a.Unknown = cmp.Or(s.Pull.Unknown, s.Speakers.Unknown)
	if !s.Unheard.IsZero() {
		a.Unknown, a.Overdue = ErrUnheard, now.Sub(s.Unheard) > 2*Lag
	}
	if a.Unknown != nil {
		return a
	}
	for _, landing := range s.Landings {
		own := landing.Pull == recall.Number || landing.Pull == 0 && landing.Ready == pull.Head
		if landing.Merge == recall.Merge || recall.Merge == "" && own {
			a.Landing = landing
		}
	}
	speaker := s.Speakers.Value[a.Line.SaidBy()]
	a.vouch(s, speaker, policy)
	switch {
	case policy.Observe:
		a.Findings = []checks.Finding{checks.RecallObserved()}
	case !speaker.Leads():
		a.Findings = speaker.lacksRole(checks.NotTheirs(speaker.Login, "a coordinator or an owner"))
	case a.Landing.Merge == "":
		a.Findings = []checks.Finding{checks.NotLanded(recall.Epic, recall.Branch)}
	case a.Landing.Reverted() && recall.Merge != "":
		a.Over = true
	case a.Landing.Reverted():
		a.Findings = []checks.Finding{checks.NothingToRevert(recall.Epic, recall.Branch)}
	case policy.signsApprovals() && speaker.Is(pull.OpenedBy()) && a.Approval == nil:
		a.Findings = []checks.Finding{checks.OwnRecall(recall.Epic, a.Landing.Merge)}
	}
	return a
}

// vouch finds the owner behind a recall: its writer, unless owners must sign, or one who approved the merge.
func (a *RecallAdmission) vouch(s RecallSnapshot, speaker Speaker, policy Policy) {
	if speaker.Owner && !policy.signsApprovals() {
		a.Approval = &record.Approval{By: speaker.Login, URL: a.Line.Link}
		return
	}
	var approvals Admission
	for _, line := range s.Lines {
		approvals.count(line, a.Landing.Merge, policy, s.Speakers.Value[line.SaidBy()], s.Pull.Value.OpenedBy())
	}
	a.Approval, a.approved = approvals.Approval, approvals.approved
}

// Proceeds reports whether the revert is to be made and judged.
func (a RecallAdmission) Proceeds() bool { return !a.Over && a.Findings == nil }

// Consents lists the lines that the revert rests on.
func (a RecallAdmission) Consents() []Consent {
	consents := []Consent{{a.Line.Key, a.Line.Number, a.Line.Said, a.Line.Number}}
	if a.approved.Key != "" {
		consents = append(consents, Consent{a.approved.Key, a.approved.Number, a.approved.Said, a.Line.Number})
	}
	return consents
}

// Stands reports whether the revert may still be pushed, given its admission after the forge was read again.
func (a RecallAdmission) Stands(again RecallAdmission) bool {
	return again.Proceeds() && again.Unknown == nil && again.approved.Key == a.approved.Key && (again.Approval == nil) == (a.Approval == nil)
}

// RecallNews is what a pass has to store and to say about a recall.
type RecallNews struct {
	Recall   Recall
	Ended    bool
	Accepted bool             // the revert is made, or on its way
	Revert   object.ID        // once it is on the branch
	Findings []checks.Finding // why there will be none
}

// SettleRecall concludes from a pass's outcome, which is zero if the pass had none.
func SettleRecall(recall Recall, a RecallAdmission, outcome Outcome, now time.Time) RecallNews {
	news := RecallNews{Recall: recall, Ended: true, Findings: a.Findings}
	switch {
	case !a.Proceeds():
	case errors.Is(outcome.Err, ErrUnheard):
		news.Ended = false
	case outcome.Err != nil:
		news.Recall.Failing = cmp.Or(recall.Failing, now)
		news.Ended = outcome.SetAside || now.Sub(news.Recall.Failing) >= patienceAlone
		if news.Ended {
			news.Findings = []checks.Finding{checks.RecallStuck(checks.Unchecked())}
		}
	case outcome.Verdict == checks.Refused:
		news.Findings = outcome.Findings
	case outcome.Verdict == checks.Landed:
		news.Accepted, news.Revert = true, outcome.Merge
	case outcome.SetAside && len(outcome.Findings) > 0:
		news.Findings = []checks.Finding{checks.RecallStuck(outcome.Findings[0])}
	default:
		news.Ended, news.Accepted = false, a.Unknown == nil
		news.Recall.Merge, news.Recall.Failing = cmp.Or(recall.Merge, a.Landing.Merge), time.Time{}
	}
	return news
}
