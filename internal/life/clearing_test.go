package life_test

import (
	"slices"
	"testing"
	"time"

	"landbot/internal/checks"
	. "landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/test/lifetest"
)

var bent = found([]checks.Finding{{Check: checks.Tests, Message: "a test is gone", Waiting: true}})

// admitted is the admission of the newest request.
func (s *scene) admitted() Admission {
	snapshot := s.snapshot()
	snapshot.Request = s.last()
	return Admit(snapshot, s.pass.Policy, s.now)
}

// sayAt is say, with another date on the forge.
func (s *scene) sayAt(when time.Time, by Speaker, body string) {
	text := s.write(by, body)
	text.Created, text.Updated = when, when
	s.hear(by, text)
}

func TestOnlyAnApprovalAfterTheFindingClearsTests(t *testing.T) {
	var shown time.Time
	approve := func(s *scene) { s.say(owner, approveA) }
	find := func(s *scene) { s.settle(bent) }
	findWithinASecond := func(s *scene) { shown = s.now.Add(time.Minute); s.now = s.now.Add(900 * time.Millisecond); find(s) }
	says := func(by Speaker, body string) func(*scene) { return func(s *scene) { s.say(by, body) } }
	dated := func(offset time.Duration) func(*scene) {
		return func(s *scene) { s.sayAt(shown.Add(offset), owner, approveA) }
	}
	settles := func(outcome Outcome) func(*scene) { return func(s *scene) { s.settle(outcome) } }
	type steps = []func(*scene)
	for rule, row := range map[string]struct {
		steps  steps
		clears bool
	}{
		"after it":                          {steps{find, approve}, true},
		"before it":                         {steps{approve, find}, false},
		"after a finding of the fence":      {steps{settles(found(fenced)), approve, find}, false},
		"after a refusal by tests":          {steps{settles(found([]checks.Finding{{Check: checks.Tests}})), approve, says(author, readyA), find}, false},
		"before it, and again after it":     {steps{approve, find, approve}, true},
		"in its second":                     {steps{findWithinASecond, dated(0)}, true},
		"written before it, and heard late": {steps{findWithinASecond, dated(-time.Second)}, false},
		"heard before it, and dated later":  {steps{func(s *scene) { s.sayAt(s.now.Add(time.Hour), owner, approveA) }, find}, false},
		"the first showing counts":          {steps{findWithinASecond, find, dated(0)}, true},
		"it outlives a new READY":           {steps{find, approve, says(author, readyA)}, true},
		"as does the finding":               {steps{find, says(author, readyB), says(author, readyA), approve}, true},
		"a finding on another sha":          {steps{says(author, readyB), find, approve, says(author, readyA), find}, false},
		"by no owner":                       {steps{find, says(coordinator, approveA)}, false},
		"an edit around an early one": {steps{func(s *scene) {
			early := s.say(owner, approveA)
			find(s)
			s.edit(owner, early, "Fine.\n\n"+approveA)
		}}, false},
	} {
		s := newScene()
		s.say(author, readyA)
		for _, step := range row.steps {
			step(s)
		}
		equal(t, rule, s.admitted().ClearsTests, row.clears)
	}
}

func TestASignatureForTheFenceCannotBePostedAgainForTests(t *testing.T) {
	plain := approveA + " SIG " + signedBy(ownerKey, lifetest.Repo).Signature
	forTests := approveA + " SIG " + must(record.SignTestsApproval(ownerKey, lifetest.Repo, string(epicID), shaA))
	for rule, row := range map[string]struct {
		before func(*scene) // the finding
		after  string
		clears bool
	}{
		"a first signature clears":            {func(*scene) {}, plain, true},
		"one that was posted before does not": {func(s *scene) { s.say(owner, plain) }, plain, false},
		"though its text was deleted":         {func(s *scene) { s.edit(author, s.say(owner, plain), "") }, plain, false},
		"or the epic has no note of it":       {func(s *scene) { s.say(owner, plain); s.Epics[0].SignedEarly = nil }, plain, false},
		"one for tests clears all the same":   {func(s *scene) { s.say(owner, plain) }, forTests, true},
		"but only after the finding":          {func(s *scene) { s.say(owner, forTests) }, "", false},
		"a forged one spoils nothing":         {func(s *scene) { s.say(author, approveA+" SIG AAAA") }, plain, true},
	} {
		s := newScene()
		s.pass.Policy = signing
		s.say(author, readyA)
		row.before(s)
		s.settle(bent)
		s.say(author, row.after)
		equal(t, rule, s.admitted().ClearsTests, row.clears)
	}
}

func TestALandingRestsOnTheApprovalThatClearedTests(t *testing.T) {
	s := newScene()
	s.say(author, readyA)
	s.sayAt(s.now.Add(time.Hour), owner, approveA) // it sorts last, and clears nothing
	s.settle(bent)
	clearing := s.say(owner, approveA)
	admission := s.admitted()
	equal(t, "the record's approval", admission.Approval, &record.Approval{By: "olga", URL: clearing.URL})
	isClearing := func(c Consent) bool { return c.Key == LineKey(clearing, parse(approveA)) }
	equal(t, "it is read again", slices.ContainsFunc(admission.Consents(s.last(), nil), isClearing), true)
	equal(t, "it stands", admission.Stands(s.snapshot(), Policy{}, s.now), true)
	s.edit(owner, clearing, "")
	equal(t, "once deleted, it stands", admission.Stands(s.snapshot(), Policy{}, s.now), false)
	equal(t, "once deleted, it clears", s.admitted().ClearsTests, false)
}

func TestAGivenApprovalClearsTests(t *testing.T) {
	equal(t, "with one", AdmitGiven(parse(readyA), []protocol.Line{parse(approveA)}, Policy{}).ClearsTests, true)
	equal(t, "of another sha", AdmitGiven(parse(readyB), []protocol.Line{parse(approveA)}, Policy{}).ClearsTests, false)
}
