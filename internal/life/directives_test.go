package life_test

import (
	"slices"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	. "landbot/internal/life"
)

func colleaguesPull(h *Hearing) {
	h.Number, h.Pull = 5, Pull{Number: 5, Open: true, Author: "bob", AuthorID: 2}
}

func TestWithdrawals(t *testing.T) {
	after := func(by Speaker, line string, twists ...twist) func(*scene) {
		return func(s *scene) { s.say(author, readyA); s.say(by, line, twists...) }
	}
	stories{
		"CANCEL":                              {after(author, cancel), "withdrawn | cancelled | ready withdrawn cancelled"},
		"BLOCKED":                             {after(author, blocked), "withdrawn | blocked | ready withdrawn blocked"},
		"PAUSED":                              {after(author, paused), "withdrawn | paused | ready withdrawn paused"},
		"a lead's, from anywhere":             {after(owner, cancel, onIssue), "withdrawn | cancelled | ready withdrawn cancelled"},
		"the worker's, on an issue":           {after(author, cancel, onIssue), "withdrawn | cancelled | ready withdrawn cancelled"},
		"an unlisted author's only withdraws": {after(unlisted, cancel), "withdrawn | working | ready withdrawn"},
		"another worker's, on an issue":       {after(colleague, cancel, onIssue), "new | queued | ready"},
		"another worker's, on their own pull": {after(colleague, cancel, colleaguesPull), "new | queued | ready"},
		"one under the author's old name":     {after(namesake, cancel), "new | queued | ready"},
		"another epic's":                      {after(author, "EPIC wc-9 CANCEL"), "new | queued | ready cancelled"},
		"a later READY goes on":               {func(s *scene) { s.say(author, cancel); s.say(author, readyA) }, "new | queued | cancelled ready"},
		"also when the CANCEL is heard after it": {
			func(s *scene) { late := s.write(author, cancel); s.say(author, readyA); s.hear(author, late) }, "new | queued | ready",
		},
		"a stranger's later READY outdates nothing": {
			func(s *scene) { late := s.write(author, cancel); s.say(stranger, readyA); s.hear(author, late) }, "refused | cancelled | cancelled",
		},
		"a later grant withdraws nothing": {
			func(s *scene) { late := s.write(author, readyA); s.say(owner, grant); s.hear(author, late) }, "new | queued | granted ready",
		},
		"CANCEL comes too late for a landing": {func(s *scene) { s.judged(lands); s.say(author, cancel) }, "landed | landed | ready landed"},
		"BLOCKED after one is about new work": {func(s *scene) { s.judged(lands); s.say(author, blocked) }, "landed | blocked | ready landed blocked"},
	}.run(t)
}

func TestBlockedSaysWhoWhyAndWhere(t *testing.T) {
	for fork, branch := range map[bool]string{false: "words", true: ""} {
		s := newScene()
		s.pull.Fork = fork
		s.say(author, readyA)
		s.say(owner, blocked)
		equal(t, "the note", s.last().Note, "`olga` wrote BLOCKED.")
		equal(t, "the reason, in the epic and the log", []string{s.epic().Reason, s.Events[2].Message}, []string{"no disk", "no disk"})
		equal(t, "the branch, unless it is a fork's", s.epic().Branch, branch)
		s.say(author, blocked, onIssue)
		equal(t, "the thread and the pull request", []int{s.epic().Thread, s.epic().Number}, []int{2, 4})
	}
}

func TestAnAdminsCancel(t *testing.T) {
	s := newScene()
	s.judged(refusal)
	equal(t, "with nothing open", s.adminCancels(), nil)
	equal(t, "nothing changes", s.summary(), "refused | returned | ready refused")
	s.say(author, readyB)
	equal(t, "the shas", s.adminCancels(), []object.ID{shaB})
	equal(t, "the outcome", s.summary(), "refused withdrawn | cancelled | ready refused ready withdrawn")
	equal(t, "the note", s.last().Note, NoteByAdmin)
}

func TestAnApprovalClearsAFalseAlarm(t *testing.T) {
	for rule, row := range map[string]struct {
		before func(*scene)
		want   State
	}{
		"when only secrets refused": {func(s *scene) { s.judged(found(secret)) }, New},
		"when only guards refused":  {func(s *scene) { s.judged(found([]checks.Finding{{Check: checks.Undo}, {Check: checks.Files}})) }, New},
		"also beside the fence": {func(s *scene) {
			s.judged(found(slices.Concat(fenced, secret, []checks.Finding{{Check: checks.Files}})))
		}, New},
		"whatever a stranger has said": {func(s *scene) { s.judged(found(secret)); s.say(stranger, readyB) }, New},
		"not when more was wrong":      {func(s *scene) { s.judged(found(slices.Concat(secret, outOfScope))) }, Refused},
		"not for another sha":          {func(s *scene) { s.say(author, readyB); s.settle(found(secret)) }, Refused},
		"not after a CANCEL":           {func(s *scene) { s.judged(found(secret)); s.say(author, cancel) }, Refused},
		"not after a newer READY":      {func(s *scene) { s.judged(found(secret)); s.say(author, readyB) }, Refused},
		"not for another epic's":       {func(s *scene) { s.say(author, "EPIC wc-9 READY "+string(shaA)+" pending"); s.settle(found(secret)) }, Refused},
	} {
		s := newScene()
		row.before(s)
		s.say(owner, approveA)
		equal(t, rule, s.Requests[0].State, row.want)
		equal(t, rule+": it is undecided", s.Requests[0].Decided.IsZero(), row.want == New)
	}
}

func TestAnApprovalFromElsewhereReopensNothingThatAnotherEpicOvertook(t *testing.T) {
	s := newScene()
	s.judged(found(secret))
	s.say(author, "EPIC wc-9 READY "+string(shaB)+" pending")
	s.say(owner, approveA, onIssue)
	equal(t, "the overtaken request", s.Requests[0].State, Refused)
}

func TestABriefPutsAnEpicToWork(t *testing.T) {
	const elsewhere = "EPIC wc-3: branch lines, scope src/, grants none"
	for rule, row := range map[string]struct {
		before func(*scene)
		line   string
		state  EpicState
		pull   int
	}{
		"a new epic":                             {func(*scene) {}, brief, EpicWorking, 0},
		"a blocked one keeps its pull request":   {func(s *scene) { s.say(author, blocked) }, brief, EpicWorking, 4},
		"unless it gets another branch":          {func(s *scene) { s.say(author, blocked) }, elsewhere, EpicWorking, 0},
		"a cancelled one starts afresh":          {func(s *scene) { s.say(author, cancel) }, brief, EpicWorking, 0},
		"a queued one stays queued":              {func(s *scene) { s.judged(passes) }, elsewhere, EpicQueued, 4},
		"a waiting one still waits":              {func(s *scene) { s.judged(found(fenced)) }, elsewhere, EpicWaiting, 4},
		"a grant does not":                       {func(s *scene) { s.say(owner, brief); s.say(author, blocked) }, grant, EpicBlocked, 4},
		"nor does a brief that has been used up": {func(s *scene) { s.judged(lands); s.landings = []Landing{{Time: noon.AddDate(0, 0, 1)}} }, brief, EpicLanded, 4},
	} {
		s := newScene()
		row.before(s)
		s.say(coordinator, row.line, onIssue)
		equal(t, rule, s.epic().State, row.state)
		equal(t, rule+": its pull request", s.epic().Number, row.pull)
	}
}

func TestAGrantIsAnsweredWithTheScopeAsItNowReads(t *testing.T) {
	s := newScene()
	late := s.write(owner, brief)
	s.say(owner, "EPIC wc-9 GRANT ci/")
	s.say(owner, grant)
	s.hear(owner, late)
	alone, briefed := s.Responses[1], s.Responses[2]
	equal(t, "briefed", []bool{alone.Briefed, briefed.Briefed}, []bool{false, true})
	equal(t, "the grant alone", alone.Assignment.Grants, parse(grant).Brief.Grants)
	equal(t, "with the older brief", briefed.Assignment.Grants, alone.Assignment.Grants)
	equal(t, "the branch", briefed.Assignment.Branch, "words")
}

func TestAnAnswerEndsTheWaitOfABlockedWorker(t *testing.T) {
	const answer = "EPIC wc-3 ANSWER Use the other disk."
	after := func(by Speaker) func(*scene) {
		return func(s *scene) { s.say(author, readyA); s.say(author, blocked); s.say(by, answer) }
	}
	stories{
		"a lead's":         {after(owner), "withdrawn | working | ready withdrawn blocked answered"},
		"the worker's own": {after(author), "withdrawn | working | ready withdrawn blocked answered"},
		"another worker's": {after(colleague), "withdrawn | blocked | ready withdrawn blocked"},
		"with no question": {func(s *scene) { s.say(author, readyA); s.say(owner, answer) }, "new | queued | ready"},
		"one that is older than the question": {
			func(s *scene) {
				s.say(author, readyA)
				late := s.write(owner, answer)
				s.say(author, blocked)
				s.hear(owner, late)
			},
			"withdrawn | blocked | ready withdrawn blocked",
		},
	}.run(t)
	s := newScene()
	s.say(owner, answer)
	equal(t, "what a needless one is told", s.Responses[0].Findings, []checks.Finding{checks.NotBlocked("wc-3")})
}
