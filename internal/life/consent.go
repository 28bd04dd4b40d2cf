package life

import (
	"slices"
	"time"

	"landbot/internal/protocol"
)

// Consent is a line that a landing rests on, and that counts only while its text holds it.
type Consent struct {
	Key    string
	Number int // of the issue or pull request on which it stands
	Said   Moment
	Pull   int // the number of the pull request that rests on it
}

// Consents lists the READY, the approval and the grants in force behind an admitted request.
func (a Admission) Consents(request Request, landings []Landing) []Consent {
	var consents []Consent
	if !request.Implied() {
		consents = append(consents, Consent{request.Key, request.Number, request.Said, request.Number})
	}
	for _, line := range append(slices.Clone(Assign(a.Briefs, landings).InForce), a.approved) {
		if line.Verb == protocol.Grant || line.Verb == protocol.Approve {
			consents = append(consents, Consent{line.Key, line.Number, line.Said, request.Number})
		}
	}
	return consents
}

// Stands reports whether a request that was admitted earlier in a pass may still land as it was
// judged, now that the forge has been read again.
func (a Admission) Stands(s Snapshot, policy Policy, now time.Time) bool {
	again := Admit(s, policy, now)
	sameLine := func(x, y Line) bool { return x.Key == y.Key && x.ClearsTests == y.ClearsTests }
	return s.Request.State.Open() && again.Unknown == nil && again.Findings == nil &&
		sameLine(a.approved, again.approved) && slices.EqualFunc(a.Briefs, again.Briefs, sameLine)
}

// Sources lists the texts that the line may stand in. What is stored does not tell a comment from a review.
func (c Consent) Sources() []string {
	if c.Said.Text == 0 {
		return []string{Text{Kind: TextBody, ID: int64(c.Number)}.Source()}
	}
	return []string{Text{Kind: TextComment, ID: c.Said.Text}.Source(), Text{Kind: TextReview, ID: c.Said.Text}.Source()}
}

// HeldBy reports whether one of the texts holds the line. A text whose author was deleted holds nothing.
func (c Consent) HeldBy(texts []Text) bool {
	return slices.ContainsFunc(texts, func(text Text) bool {
		if text.AuthorID == Ghost || text.Moment(0).Text != c.Said.Text {
			return false
		}
		_, keys := counting(text)
		return slices.Contains(keys, c.Key)
	})
}
