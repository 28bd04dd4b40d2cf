package life_test

import (
	"slices"
	"testing"
	"time"

	"landbot/internal/checks"
	. "landbot/internal/life"
	"landbot/internal/protocol"
)

func TestARefusalIsJudgedAgainWhenItsTermsChange(t *testing.T) {
	cycle, stale := found([]checks.Finding{{Check: checks.After}}), found(append(slices.Clone(outOfScope), checks.Finding{Check: checks.Lane}))
	onWords := refusal
	onWords.Handoff = &protocol.Handoff{Branch: "words"}
	rulesChange := func(s *scene) {
		s.decide(SubjectOfRejudging(epicID), func(book *Book) { book.Rejudge(epicID, checks.Scope) })
	}
	const otherBranch = "EPIC wc-3: branch other, scope src/, grants none"
	stories{
		"a grant":                           {func(s *scene) { s.judged(refusal); s.say(coordinator, grant, onIssue) }, "new | queued | ready refused granted ready"},
		"a brief":                           {func(s *scene) { s.judged(onWords); s.say(coordinator, brief) }, "new | queued | ready refused briefed ready"},
		"a change of rules":                 {func(s *scene) { s.judged(refusal); rulesChange(s) }, "new | queued | ready refused ready"},
		"an AFTER line":                     {func(s *scene) { s.judged(cycle); s.say(author, afterNone) }, "new | queued | ready refused ready"},
		"not a brief for another branch":    {func(s *scene) { s.judged(onWords); s.say(coordinator, otherBranch) }, "refused | working | ready refused briefed"},
		"not a worker's grant":              {func(s *scene) { s.judged(refusal); s.say(author, grant) }, "refused | returned | ready refused"},
		"not an old line":                   {func(s *scene) { s.judged(cycle); s.say(author, afterNone, old) }, "refused | returned | ready refused"},
		"not where a commit is needed":      {func(s *scene) { s.judged(stale); rulesChange(s) }, "refused | returned | ready refused"},
		"not for another check":             {func(s *scene) { s.judged(cycle); rulesChange(s) }, "refused | returned | ready refused"},
		"not once the epic is cancelled":    {func(s *scene) { s.judged(refusal); s.say(author, cancel); rulesChange(s) }, "refused | cancelled | ready refused cancelled"},
		"not where there has been no READY": {rulesChange, "| |"},
	}.run(t)

	s := newScene()
	s.judged(refusal)
	s.say(coordinator, grant)
	s.settle(refusal)
	equal(t, "one READY is one return", s.epic().Returns, 1)
}

func TestAnOpenReplySaysWhichPauseHoldsIt(t *testing.T) {
	s := newScene()
	note := func(pause *Pause) int {
		key, before := s.last().Key, s.last().Version
		s.decide(Subject{Keys: []string{key}}, func(book *Book) { book.NotePause(key, pause) })
		return s.last().Version - before
	}
	release := NewPause("release", time.Time{})
	s.say(author, readyA)
	equal(t, "edits before the first reply", note(release), 0)
	s.settle(passes)
	equal(t, "the first reply tells it", s.last().Tells(release), true)
	equal(t, "edits", []int{note(NewPause("release", time.Time{})), note(NewPause("release", noon)), note(NewPause("other", noon)), note(nil), note(nil)}, []int{0, 1, 1, 1, 0})
	s.settle(refusal)
	equal(t, "edits of a refusal", note(release), 0)
}
