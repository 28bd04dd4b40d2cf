package life_test

import (
	"testing"
	"time"

	. "landbot/internal/life"
	"landbot/internal/protocol"
)

func (s *scene) imply(cause Cause) {
	s.pull.Updated = s.now.Add(time.Second)
	s.decide(SubjectOf(s.pull, epicID), func(book *Book) { book.Imply(s.pull, epicID, cause) })
}

func TestAReadyIsImpliedOnceForEachHeadAndCause(t *testing.T) {
	equal(t, "the epic", ImpliedEpic(Pull{Number: 4}), protocol.EpicID("pr-4"))
	stories{
		"once": {func(s *scene) { s.imply(Cause{}); s.settle(refusal); s.imply(Cause{}) }, "refused | returned | ready refused"},
		"again for a new review": {
			func(s *scene) { s.imply(Cause{Review: 1}); s.settle(refusal); s.imply(Cause{Review: 2}) }, "refused new | queued | ready refused ready",
		},
		"again for a new head": {
			func(s *scene) { s.imply(Cause{}); s.pull.Head = shaB; s.imply(Cause{}) }, "withdrawn new | queued | ready withdrawn ready",
		},
		"also within one second": {
			func(s *scene) { s.imply(Cause{}); s.now, s.pull.Head = noon, shaB; s.imply(Cause{}) }, "withdrawn new | queued | ready withdrawn ready",
		},
		"CANCEL withdraws it": {func(s *scene) { s.imply(Cause{}); s.say(author, cancel) }, "withdrawn | cancelled | ready withdrawn cancelled"},
	}.run(t)
}

func TestWhenAPullRequestIsSpokenFor(t *testing.T) {
	for rule, row := range map[string]struct {
		before func(*scene)
		since  time.Time
		want   bool
	}{
		"not before anything is said":           {before: func(*scene) {}},
		"by a READY of its head":                {before: func(s *scene) { s.say(author, readyA) }, since: noon.Add(time.Hour), want: true},
		"also behind a stranger's":              {before: func(s *scene) { s.say(stranger, readyA); s.say(author, readyA) }, want: true},
		"not by a stranger's":                   {before: func(s *scene) { s.say(stranger, readyA) }},
		"not by a READY of another sha":         {before: func(s *scene) { s.say(author, readyB) }},
		"unless this head was judged for it":    {before: func(s *scene) { s.say(author, readyB); s.settle(passes) }, want: true},
		"and only while that is open":           {before: func(s *scene) { s.say(author, readyB); s.settle(refusal) }},
		"by a refusal":                          {before: func(s *scene) { s.judged(refusal) }, want: true},
		"not by one from before the new review": {before: func(s *scene) { s.judged(refusal) }, since: noon.Add(time.Hour)},
		"by a withdrawal":                       {before: func(s *scene) { s.say(author, paused) }, want: true},
		"which no grant lifts":                  {before: func(s *scene) { s.say(author, cancel); s.say(owner, grant) }, want: true},
		"nor an implied READY":                  {before: func(s *scene) { s.say(author, cancel); s.imply(Cause{}); s.pull.Head = shaB }, want: true},
		"but a brief does":                      {before: func(s *scene) { s.say(author, cancel); s.say(owner, brief) }},
		"and so does a written READY":           {before: func(s *scene) { s.say(author, cancel); s.say(owner, readyB) }},
		"not by another worker's withdrawal":    {before: func(s *scene) { s.say(colleague, cancel, colleaguesPull) }},
	} {
		s := newScene()
		row.before(s)
		s.decide(SubjectOf(s.pull, epicID), func(book *Book) { equal(t, rule, book.SpokenFor(s.pull, epicID, row.since), row.want) })
	}
}
