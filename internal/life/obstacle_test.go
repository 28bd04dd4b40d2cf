package life_test

import (
	"slices"
	"testing"
	"time"

	"landbot/internal/checks"
	. "landbot/internal/life"
)

func TestWhenAnObstacleReachesTheReply(t *testing.T) {
	now := time.Now()
	for name, row := range map[string]struct {
		state   State
		lasted  time.Duration
		certain bool
		want    bool
	}{
		"at once, if only an admin can mend it":    {Queued, 0, true, true},
		"never, after the request has ended":       {Withdrawn, time.Hour, true, false},
		"not in a short outage":                    {New, time.Minute - time.Second, false, false},
		"after a minute, if there is no reply yet": {New, time.Minute, false, true},
		"an answer outlasts a longer outage":       {Queued, 10*time.Minute - time.Second, false, false},
		"but not one of ten minutes":               {Waiting, 10 * time.Minute, false, true},
	} {
		obstacle := Obstacle{Since: now.Add(-row.lasted), Certain: row.certain}
		equal(t, name, obstacle.Holds(Request{Answer: Answer{State: row.state}}, now), row.want)
	}
}

func TestObstructedRequestKeepsItsPlaceAndItsOwnFindings(t *testing.T) {
	obstruct := func(s *scene, finding checks.Finding, certain bool) {
		key := s.last().Key
		s.decide(Subject{Keys: []string{key}}, func(book *Book) {
			book.Obstruct("gone", Obstacle{})
			book.Obstruct(key, Obstacle{Finding: finding, Since: s.now, Certain: certain})
		})
	}
	noBranch := checks.NoBranch([]string{"main"}).Finding
	s := newScene()
	s.judged(passes)
	queued := s.last().Queued
	obstruct(s, checks.Unchecked(), false)
	equal(t, "at the start of an outage", s.last().State, Queued)
	obstruct(s, noBranch, true)
	equal(t, "behind the obstacle", s.last().State, Waiting)
	s.settle(passes)
	equal(t, "after it", s.last().State, Queued)
	equal(t, "its place", s.last().Queued, queued)

	s.settle(found(fenced))
	obstruct(s, checks.Unchecked(), true)
	obstruct(s, noBranch, true)
	equal(t, "its findings", s.last().Findings, append(slices.Clone(fenced), noBranch))
}

func TestFailureKeepsItsOwnFindingAndItsCause(t *testing.T) {
	s, declined := newScene(), []checks.Finding{checks.PushDeclined("main", "no")}
	s.judged(Outcome{Err: errForge, Trouble: "403", Findings: declined, SetAside: true})
	equal(t, "the findings", s.last().Findings, declined)
	equal(t, "the cause", s.last().Trouble, "403")
	s.settle(passes)
	equal(t, "the cause, after a good pass", s.last().Trouble, "")
}
