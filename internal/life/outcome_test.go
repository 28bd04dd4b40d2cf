package life_test

import (
	"testing"
	"time"

	"landbot/internal/checks"
	. "landbot/internal/life"
	"landbot/internal/protocol"
)

var (
	failure    = Outcome{Err: errForge}
	foundThere = Outcome{Verdict: checks.AlreadyLanded, Merge: merge}
)

func TestSettle(t *testing.T) {
	otherFence := found([]checks.Finding{{Check: checks.Fence, Message: "more", Waiting: true}})
	stories{
		"a pass queues":                     {func(s *scene) { s.judged(passes) }, "queued | queued | ready queued"},
		"in observe mode it is final":       {func(s *scene) { s.pass.Observe = true; s.judged(passes); s.settle(refusal) }, "passed | passed | ready passed"},
		"a refusal is final":                {func(s *scene) { s.judged(refusal); s.settle(passes) }, "refused | returned | ready refused"},
		"waiting is not":                    {func(s *scene) { s.judged(found(fenced)); s.settle(passes) }, "queued | queued | ready waiting queued"},
		"the same check is logged once":     {func(s *scene) { s.judged(found(fenced)); s.settle(otherFence) }, "waiting | waiting | ready waiting"},
		"another check is logged":           {func(s *scene) { s.judged(found(fenced)); s.settle(Outcome{Err: errForge, SetAside: true}) }, "waiting | waiting | ready waiting waiting"},
		"a commit of the base is not work":  {func(s *scene) { s.judged(Outcome{Verdict: checks.AlreadyLanded, Merge: shaA}) }, "refused | returned | ready refused"},
		"what was withdrawn stays so":       {func(s *scene) { s.say(author, readyA); s.adminCancels(); s.settle(foundThere) }, "withdrawn | cancelled | ready withdrawn"},
		"unless it was pushed all the same": {func(s *scene) { s.say(author, readyA); s.adminCancels(); s.settle(lands) }, "landed | landed | ready withdrawn landed"},
		"a late verdict undoes no revert":   {func(s *scene) { s.judged(lands); s.follow(reverted(s.arrival())); s.settle(lands) }, "reverted | reverted | ready landed reverted"},
		"a request that is gone is let be":  {func(s *scene) { s.decide(Subject{}, func(book *Book) { book.Settle("gone", lands, s.pass) }) }, "| |"},
	}.run(t)
}

func TestAReplyIsDueOnlyWhenItsAnswerChanges(t *testing.T) {
	s := newScene()
	s.judged(found(fenced))
	equal(t, "after a verdict", s.last().Unanswered, true)
	s.Requests[0].Unanswered = false
	s.settle(found(fenced))
	equal(t, "after the same again", s.last().Unanswered, false)
	s.settle(found([]checks.Finding{{Check: checks.Fence, Message: "more", Waiting: true}}))
	equal(t, "after other words", s.last().Unanswered, true)
}

func TestALandingIsFiledAndTimed(t *testing.T) {
	for _, row := range []struct {
		outcome                Outcome
		desk, earlier, unfiled bool
	}{{lands, true, false, true}, {lands, false, false, false}, {foundThere, true, true, false}} {
		s := newScene()
		s.pass.Desk, row.outcome.Handoff = row.desk, &protocol.Handoff{Session: "s1"}
		s.say(author, readyA)
		s.settle(passes)
		s.settle(row.outcome)
		equal(t, "the answer", s.last().Answer, Answer{
			Key: s.last().Key, Epic: epicID, SHA: shaA, Base: "main", State: Landed, Merge: merge, Position: 1, Earlier: row.earlier,
		})
		equal(t, "it awaits the desk", s.last().Unfiled, row.unfiled)
		equal(t, "decided", s.last().Decided, s.now)
		equal(t, "seconds since READY", s.Events[2].Seconds, 120)
		equal(t, "the session", []string{s.Events[2].Session, s.epic().Session}, []string{"s1", "s1"})
	}
}

func TestARequestKeepsItsPlaceWhileItIsInTheQueue(t *testing.T) {
	s := newScene()
	s.judged(Outcome{Verdict: checks.Pass, Position: 3})
	joined := s.now
	s.settle(passes)
	equal(t, "when it joined", s.last().Queued, joined)
	equal(t, "where it joined", s.last().Position, 3)
	s.settle(found(fenced))
	equal(t, "once it waits", s.last().Queued, time.Time{})
}

func TestWhenFailuresSetARequestAside(t *testing.T) {
	isNew, queued := func(s *scene) { s.say(author, readyA) }, func(s *scene) { s.judged(passes) }
	waits := func(s *scene) { s.judged(found(fenced)) }
	retrying := func(s *scene) { s.judged(found([]checks.Finding{checks.Unchecked()})) }
	for rule, row := range map[string]struct {
		before     func(*scene)
		failures   int
		over       time.Duration
		othersWait bool
		aside      bool
	}{
		"never after two":                  {isNew, 2, time.Hour, true, false},
		"a new one after three":            {isNew, 3, 0, false, true},
		"as one that is retrying already":  {retrying, 3, 0, false, true},
		"a queued one is given 20 seconds": {queued, 3, 19 * time.Second, true, false},
		"and no more, while others wait":   {queued, 3, 20 * time.Second, true, true},
		"alone it is given ten minutes":    {queued, 9, 599 * time.Second, false, false},
		"and no more":                      {queued, 3, 10 * time.Minute, false, true},
		"one that waits holds up nobody":   {waits, 3, time.Minute, true, false},
	} {
		s := newScene()
		row.before(s)
		before, start := s.last(), s.now
		s.pass.OthersWait = row.othersWait
		for range row.failures {
			s.settle(failure)
			s.now = start.Add(row.over)
		}
		equal(t, rule, s.last().RetryAt.IsZero(), !row.aside)
		if row.aside {
			before.State, before.Findings = Waiting, []checks.Finding{checks.Unchecked()}
		}
		equal(t, rule+": the answer", s.last().Answer, before.Answer)
		s.settle(passes)
		equal(t, rule+": a verdict ends the count", s.last().Failures == 0 && s.last().Failing.IsZero(), true)
	}
}

func TestARequestSitsOutTwiceAsLongEachTime(t *testing.T) {
	s := newScene()
	s.say(author, readyA)
	for _, polls := range []time.Duration{1, 2, 4, 8, 16, 30, 30} {
		s.settle(Outcome{Err: errForge, SetAside: true})
		equal(t, "it sits out", s.last().RetryAt.Sub(s.now), polls*s.pass.Poll)
	}
}

func TestWhichOutcomesAreNews(t *testing.T) {
	queued := Request{Answer: Answer{State: Queued}, Head: shaA, Queued: noon}
	waiting := Request{Answer: Answer{State: Waiting, Findings: fenced}, Head: shaA}
	for rule, row := range map[string]struct {
		request Request
		outcome Outcome
		want    bool
	}{
		"passing again":          {queued, passes, false},
		"waiting again":          {waiting, found(fenced), false},
		"a push on its way":      {queued, Outcome{Lagging: true}, false},
		"an unheard text":        {queued, Outcome{Err: ErrUnheard}, false},
		"an error":               {queued, Outcome{Verdict: checks.Pass, Position: 1, Head: shaA, Err: errForge}, true},
		"being set aside":        {queued, Outcome{Verdict: checks.Pass, Position: 1, Head: shaA, SetAside: true}, true},
		"a new head":             {queued, Outcome{Verdict: checks.Pass, Position: 1, Head: shaB}, true},
		"leaving the queue":      {queued, Outcome{Verdict: checks.Pass, Head: shaA}, true},
		"the end of failures":    {Request{Answer: queued.Answer, Head: shaA, Queued: noon, Failures: 1}, passes, true},
		"passing after a wait":   {Request{Answer: waiting.Answer, Head: shaA, Queued: noon}, passes, true},
		"waiting for more":       {waiting, found([]checks.Finding{checks.Unchecked()}), true},
		"a first wait":           {Request{Answer: Answer{State: New, Findings: fenced}, Head: shaA}, found(fenced), true},
		"a landing after a wait": {waiting, Outcome{Verdict: checks.Landed, Findings: fenced, Head: shaA}, true},
	} {
		equal(t, rule, row.outcome.Changes(row.request), row.want)
	}
}

func TestAnEpicStopsAfterTooManyReturns(t *testing.T) {
	for rule, row := range map[string]struct {
		limit, refusals int
		then            func(*scene)
		returns, stops  int
		stopped         bool
	}{
		"not below the limit":      {2, 1, func(*scene) {}, 1, 0, false},
		"at the limit":             {2, 2, func(*scene) {}, 2, 1, true},
		"which is logged once":     {2, 3, func(*scene) {}, 3, 1, true},
		"not without a limit":      {0, 3, func(*scene) {}, 3, 0, false},
		"its worker cannot go on":  {2, 2, func(s *scene) { s.say(author, readyB) }, 2, 1, true},
		"a lead's READY can":       {2, 2, func(s *scene) { s.say(coordinator, readyB) }, 0, 1, false},
		"and so can a brief":       {2, 2, func(s *scene) { s.say(coordinator, brief) }, 0, 1, false},
		"a landing ends the count": {2, 1, func(s *scene) { s.judged(lands) }, 0, 0, false},
		"a revert is a return":     {1, 0, func(s *scene) { s.judged(lands); s.follow(reverted(s.arrival())) }, 1, 1, true},
		"a rewrite is nobody's":    {1, 0, func(s *scene) { s.judged(lands); s.drop(merge) }, 0, 0, false},
	} {
		s := newScene()
		s.pass.MaxReturns = row.limit
		for range row.refusals {
			s.judged(refusal)
		}
		row.then(s)
		stops := 0
		for _, event := range s.Events {
			if event.Kind == EventStopped {
				stops++
			}
		}
		equal(t, rule+": returns and stops", []int{s.epic().Returns, stops}, []int{row.returns, row.stops})
		equal(t, rule, s.epic().Stopped, row.stopped)
	}
}
