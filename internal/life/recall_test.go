package life_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	. "landbot/internal/life"
	"landbot/internal/record"
	"landbot/test/lifetest"
)

const recallLine = "EPIC wc-3 REVERT it counts twice"

func TestOnlyALeadsFreshLineOnAPullRequestIsARecall(t *testing.T) {
	observing := func(h *Hearing) { h.Policy.Observe = true }
	for rule, row := range map[string]struct {
		by    Speaker
		twist twist
		want  []checks.ID
	}{
		"a coordinator's":        {coordinator, closed, nil},
		"a worker's":             {author, closed, []checks.ID{checks.Author}},
		"on an issue":            {owner, onIssue, []checks.ID{checks.Line}},
		"before the database":    {owner, history, []checks.ID{checks.Line}},
		"by an unknown editor":   {owner, unknownEditor, []checks.ID{checks.Author}},
		"where landbot observes": {owner, observing, []checks.ID{checks.Line}},
	} {
		s := newScene()
		s.say(row.by, recallLine, row.twist)
		equal(t, rule, checks.Deciding(s.objections()), row.want)
		equal(t, rule+" is kept", len(s.Recalls) == 1 && len(s.Lines) == 1, row.want == nil)
	}
}

// recalled is a scene in which wc-3 has landed, and someone has written REVERT.
type recalled struct {
	*scene
	RecallSnapshot
	text Text
}

func newRecalled(by Speaker) *recalled {
	r := &recalled{scene: newScene()}
	r.text = r.say(by, recallLine)
	r.Recall, r.Pull.Value = r.Recalls[0], r.pull
	r.Landings = []Landing{{Merge: merge, Ready: shaA, Pull: 4}, {Merge: other, Ready: shaA, Pull: 9}}
	r.Speakers.Value = map[Account]Speaker{by.Account: by, owner.Account: owner}
	return r
}

func (r *recalled) admit() RecallAdmission {
	r.Lines = r.LinesOf(epicID)
	return AdmitRecall(r.RecallSnapshot, r.pass.Policy, r.now)
}

func (r *recalled) ownerSigns() {
	r.pass.Policy = signing
	r.say(owner, fmt.Sprintf("EPIC wc-3 APPROVE %s SIG %s", merge, must(record.SignApproval(ownerKey, lifetest.Repo, string(epicID), merge))))
}

func TestAdmitRecall(t *testing.T) {
	reverted := func(r *recalled) { r.Landings[0].Revert.Commit = revert }
	signs := func(r *recalled) { r.pass.Policy = signing }
	for rule, row := range map[string]struct {
		by    Speaker
		given func(*recalled)
		want  string
	}{
		"it undoes its own pull request's landing": {coordinator, func(*recalled) {}, "proceeds"},
		"or one that names none, at its head":      {coordinator, func(r *recalled) { r.Landings[0].Pull = 0 }, "proceeds"},
		"and no other":                             {coordinator, func(r *recalled) { r.Landings[0].Pull, r.Landings[0].Ready = 0, shaB }, "[line]"},
		"it keeps to the landing that it found":    {coordinator, func(r *recalled) { r.Recall.Merge, r.Landings[1].Pull = merge, 4 }, "proceeds"},
		"an owner vouches by writing it":           {owner, func(*recalled) {}, "proceeds approved"},
		"but not where owners sign":                {owner, signs, "proceeds"},
		"there a shared account needs a signature": {owningSelf, signs, "[author]"},
		"which is for the merge":                   {owningSelf, (*recalled).ownerSigns, "proceeds approved"},
		"without keys, one may revert one's own":   {owningSelf, func(*recalled) {}, "proceeds approved"},
		"a lost role ends it":                      {coordinator, func(r *recalled) { r.Speakers.Value = nil }, "[author]"},
		"so does observe mode":                     {coordinator, func(r *recalled) { r.pass.Observe = true }, "[line]"},
		"so does deleting it":                      {coordinator, func(r *recalled) { r.edit(owner, r.text, "") }, "over"},
		"reverted work is not reverted again":      {coordinator, reverted, "[merge]"},
		"its own revert ends it in silence":        {coordinator, func(r *recalled) { reverted(r); r.Recall.Merge = merge }, "over"},
		"an unknown fact ends nothing":             {coordinator, func(r *recalled) { r.Speakers = Fact[map[Account]Speaker]{Unknown: errors.New("502")} }, "unknown"},
		"nor does an unheard text":                 {coordinator, func(r *recalled) { r.Unheard = r.now.Add(-2 * Lag) }, "unknown"},
		"which holds others up only for a while":   {coordinator, func(r *recalled) { r.Unheard = r.now.Add(-3 * Lag) }, "unknown overdue"},
		"as do failures":                           {coordinator, func(r *recalled) { r.Recall.Failing = r.now.Add(-20 * time.Second) }, "proceeds overdue"},
	} {
		r := newRecalled(row.by)
		row.given(r)
		a, got := r.admit(), "proceeds"
		switch {
		case a.Over:
			got = "over"
		case a.Findings != nil:
			got = fmt.Sprint(checks.Deciding(a.Findings))
		case a.Unknown != nil:
			got = "unknown"
		case a.Landing.Merge != merge:
			got = "the wrong landing"
		case a.Approval != nil:
			got += " approved"
		}
		if a.Overdue {
			got += " overdue"
		}
		equal(t, rule, got, row.want)
	}
}

func TestARevertRestsOnItsLineAndItsApproval(t *testing.T) {
	r := newRecalled(coordinator)
	r.say(author, afterOne)
	bare := r.admit()
	r.ownerSigns()
	signed := r.admit()
	equal(t, "voices", r.Voices(), []Account{coordinator.Account, owner.Account})
	equal(t, "consents", []int{len(bare.Consents()), len(signed.Consents())}, []int{1, 2})
	unsure, vouched := bare, bare
	unsure.Unknown, vouched.Approval = ErrUnheard, &record.Approval{}
	equal(t, "stands",
		[]bool{signed.Stands(r.admit()), signed.Stands(vouched), vouched.Stands(bare), bare.Stands(unsure), bare.Stands(RecallAdmission{Over: true})},
		[]bool{true, false, false, false, false})
}

func TestSettleRecall(t *testing.T) {
	going, broken := RecallAdmission{Landing: Landing{Merge: merge}}, errors.New("git failed")
	for rule, row := range map[string]struct {
		admission RecallAdmission
		outcome   Outcome
		failing   time.Duration
		want      string
	}{
		"it is accepted, and pinned":       {going, passes, time.Minute, "accepted pinned"},
		"a landing ends it":                {going, Outcome{Verdict: checks.Landed, Merge: revert}, 0, "ended accepted"},
		"so does a refusal":                {going, refusal, 0, "ended refused"},
		"and a gate without a verdict":     {going, Outcome{Verdict: checks.Waiting, Findings: fenced, SetAside: true}, 0, "ended refused"},
		"and a declined push":              {going, Outcome{Err: broken, SetAside: true}, 0, "ended refused failing"},
		"an error is tried again":          {going, Outcome{Err: broken}, 0, "failing"},
		"for ten minutes":                  {going, Outcome{Err: broken}, 10 * time.Minute, "ended refused failing"},
		"an unheard text is no error":      {going, Outcome{Err: ErrUnheard}, 0, ""},
		"an unknown one is not accepted":   {RecallAdmission{Unknown: broken}, Outcome{}, 0, ""},
		"one that is over ends in silence": {RecallAdmission{Over: true}, Outcome{}, 0, "ended"},
	} {
		var recall Recall
		if row.failing > 0 {
			recall.Failing = noon.Add(-row.failing)
		}
		news := SettleRecall(recall, row.admission, row.outcome, noon)
		var words []string
		for i, holds := range []bool{
			news.Ended, news.Accepted, checks.VerdictOf(news.Findings) == checks.Refused, news.Recall.Merge == merge, !news.Recall.Failing.IsZero(),
		} {
			if holds {
				words = append(words, []string{"ended", "accepted", "refused", "pinned", "failing"}[i])
			}
		}
		equal(t, rule, strings.Join(words, " "), row.want)
	}
}
