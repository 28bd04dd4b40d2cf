package life_test

import (
	"strings"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	. "landbot/internal/life"
	"landbot/test/lifetest"
)

const shortSHA = "EPIC wc-3 READY ABC1234 pending"

func TestAReadyBecomesARequest(t *testing.T) {
	s := newScene()
	text := s.say(coordinator, readyA)
	key := LineKey(text, parse(readyA))
	equal(t, "the request, whose reply waits for a verdict", s.last(), Request{
		Repo: lifetest.Repo, Answer: Answer{Key: key, Epic: epicID, SHA: shaA, Base: "main", State: New},
		Number: 4, PullURL: pullURL, Author: "ann", AuthorID: 1, Title: "Count words", By: "cleo", ByID: 3, Leads: true,
		Said: Moment{At: text.Updated, Text: text.ID}, Heeded: true, Heard: s.now, Version: 1,
	})
	equal(t, "its epic", s.epic(), Epic{
		Repo: lifetest.Repo, ID: epicID, State: EpicQueued, Changed: s.now, Thread: 4, Number: 4, PullURL: pullURL,
		Title: "Count words", Worker: "ann", WorkerID: 1, Request: key, SHA: shaA, Base: "main",
	})
	equal(t, "the log", s.Events, []Event{{
		At: s.now, Repo: lifetest.Repo, Kind: EventReady, Branch: "main", Epic: epicID, Request: key, Number: 4, By: "cleo", SHA: shaA, URL: pullURL,
	}})
}

func TestTheNewestReadyWins(t *testing.T) {
	anotherEpic := strings.Replace(readyB, "wc-3", "wc-9", 1)
	stories{
		"it takes an older one's place": {
			func(s *scene) { s.say(author, readyA); s.say(author, readyB) }, "withdrawn new | queued | ready withdrawn ready",
		},
		"also when it is heard first": {
			func(s *scene) { late := s.write(author, readyA); s.say(author, readyB); s.hear(author, late) },
			"new withdrawn | queued | ready withdrawn",
		},
		"also for another epic": {
			func(s *scene) { s.say(author, readyA); s.say(author, anotherEpic) }, "withdrawn new | working | ready withdrawn ready",
		},
		"also when it is cancelled before it is heard": {
			func(s *scene) {
				s.say(author, readyA)
				late := s.write(author, anotherEpic)
				s.say(author, "EPIC wc-9 CANCEL")
				s.hear(author, late)
			},
			"withdrawn withdrawn | working | ready cancelled withdrawn withdrawn",
		},
		"but only on its own pull request": {
			func(s *scene) { s.say(author, readyA); s.pull.Number = 5; s.say(author, readyB) }, "new new | queued | ready ready",
		},
		"a verdict that was given stays": {
			func(s *scene) { s.judged(refusal); s.say(author, readyA) }, "refused new | queued | ready refused ready",
		},
		"a stranger's takes nobody's place": {
			func(s *scene) { s.say(author, readyA); s.say(stranger, readyB) }, "new refused | queued | ready",
		},
		"nor that of one which is heard later": {
			func(s *scene) { late := s.write(author, readyA); s.say(stranger, readyB); s.hear(author, late) }, "refused new | queued | ready",
		},
		"nor does a near miss": {
			func(s *scene) { s.say(author, readyA); s.say(author, shortSHA) }, "new refused | queued | ready",
		},
	}.run(t)
}

func TestANearMissIsAnsweredAsItWasTyped(t *testing.T) {
	for line, sha := range map[string]object.ID{
		shortSHA: "abc1234",
		strings.Replace(readyA, "pending", "https://example.com/acme/toy/pull/5", 1): shaA,
	} {
		s := newScene()
		s.say(author, line)
		equal(t, line, s.summary(), "refused | |")
		equal(t, "its sha", s.last().SHA, sha)
		equal(t, "its checks", checks.Deciding(s.last().Findings), []checks.ID{checks.Line})
		equal(t, "a reply is due", s.last().Unanswered, true)
	}
}

func TestWhatWasSaidBeforeLandbotCame(t *testing.T) {
	stories{
		"a READY on an open pull request counts":    {func(s *scene) { s.say(author, readyA, old) }, "new | queued | ready"},
		"one on a closed pull request is passed by": {func(s *scene) { s.say(author, readyA, history, closed) }, "| |"},
		"unless it is news":                         {func(s *scene) { s.say(author, readyA, closed) }, "new | queued | ready"},
		"a recent near miss is answered":            {func(s *scene) { s.say(author, shortSHA, history) }, "refused | |"},
		"an old one is not":                         {func(s *scene) { s.say(author, shortSHA, old) }, "| |"},
		"an old BLOCKED counts, and is not logged":  {func(s *scene) { s.say(author, blocked, old) }, "| blocked |"},
		"on a closed pull request it says nothing":  {func(s *scene) { s.say(author, blocked, history, closed) }, "| |"},
		"unless that is news":                       {func(s *scene) { s.say(author, blocked, closed) }, "| blocked | blocked"},
		"on an issue it counts":                     {func(s *scene) { s.say(author, blocked, history, onIssue) }, "| blocked | blocked"},
		"an old brief does not put anybody to work": {func(s *scene) { s.say(owner, brief, old) }, "| |"},
	}.run(t)
}

func TestAReplyOnTheForgeIsBelievedOnlyWhereItLandsNothing(t *testing.T) {
	for shown, want := range map[State]State{
		Refused: Refused, Withdrawn: Withdrawn, Passed: Passed, Queued: New, Waiting: New, Landed: New, Reverted: New,
	} {
		s := newScene()
		s.say(author, readyB)
		text := s.write(author, readyA)
		s.answered = map[string]OwnComment{LineKey(text, parse(readyA)): {ID: 70, Answer: &Answer{State: shown, Note: "As shown."}}}
		s.hear(author, text)
		equal(t, "a reply that shows "+string(shown), s.last().State, want)
		equal(t, "the reply is taken over", s.last().Reply, Reply{ID: 70, Shown: shown})
		equal(t, "its note is kept", s.last().Note != "", want != New)
		equal(t, "the READY before "+string(shown), s.Requests[0].Note, NoteSuperseded)
	}
}

func TestAStrangersAnsweredReadyStillTakesNobodysPlace(t *testing.T) {
	s := newScene()
	s.say(author, readyB)
	text := s.write(stranger, readyA)
	s.answered = map[string]OwnComment{LineKey(text, parse(readyA)): {ID: 70, Answer: &Answer{State: Refused}}}
	s.hear(stranger, text)
	equal(t, "after a lost database", s.summary(), "new refused | queued | ready")
}

func TestALineThatIsEditedBackInTakesItsReplyOver(t *testing.T) {
	s := newScene()
	text := s.say(author, readyA)
	s.edit(author, text, "Wait.")
	equal(t, "the note", s.last().Note, NoteErased)
	s.Requests[0].Reply = Reply{ID: 70, Shown: Withdrawn}
	s.edit(author, text, readyA)
	equal(t, "the outcome", s.summary(), "new | queued | ready withdrawn ready")
	equal(t, "the reply", s.last().Reply, Reply{ID: 70})
	equal(t, "the version", s.last().Version, 3)
	equal(t, "the note", s.last().Note, "")
}
