package life_test

import (
	"testing"
	"time"

	"landbot/internal/git/object"
	. "landbot/internal/life"
	"landbot/internal/protocol"
)

func sceneWith(epic Epic) *scene {
	s := newScene()
	epic.ID = epicID
	s.Epics = []Epic{epic}
	return s
}

func (s *scene) noteWork(work Work, pull *Pull) {
	work.Epic = epicID
	s.decide(SubjectOf(s.pull, epicID), func(book *Book) { book.NoteWork(work, pull) })
}

func TestANewHeadPutsAnEpicBackToWork(t *testing.T) {
	at := func(state EpicState) Epic { return Epic{State: state, Number: 4, SHA: shaA, Head: shaB} }
	same, next := &Pull{Number: 4}, &Pull{Number: 5}
	for rule, row := range map[string]struct {
		epic Epic
		head object.ID
		pull *Pull
		want EpicState
	}{
		"a returned one":              {at(EpicReturned), shaC, same, EpicWorking},
		"a reverted one":              {at(EpicReverted), shaC, nil, EpicWorking},
		"a dropped one":               {at(EpicDropped), shaC, nil, EpicWorking},
		"a paused one":                {at(EpicPaused), shaC, same, EpicWorking},
		"not a blocked one":           {at(EpicBlocked), shaC, same, EpicBlocked},
		"not a queued one":            {at(EpicQueued), shaC, same, EpicQueued},
		"not a stopped one":           {Epic{State: EpicReturned, Head: shaB, Stopped: true}, shaC, same, EpicReturned},
		"the same head is not new":    {at(EpicReturned), shaB, same, EpicReturned},
		"nor is the sha of its READY": {at(EpicReturned), shaA, same, EpicReturned},
		"nor the first that is seen":  {Epic{State: EpicReturned}, shaC, same, EpicReturned},
		"a landed one, on a new pull": {at(EpicLanded), shaC, next, EpicWorking},
		"not on the one that landed":  {at(EpicLanded), shaC, same, EpicLanded},
		"not without one":             {at(EpicCancelled), shaC, nil, EpicCancelled},
		"not for the sha that landed": {at(EpicLanded), shaA, next, EpicLanded},
	} {
		s := sceneWith(row.epic)
		s.noteWork(Work{Head: row.head}, row.pull)
		equal(t, rule, s.epic().State, row.want)
	}
}

func TestWorkIsNotedWithWhenItsHeadMoved(t *testing.T) {
	s := newScene()
	handoff := &protocol.Handoff{Session: "s1", Questions: make([]protocol.Question, 1)}
	s.noteWork(Work{Head: shaA, Handoff: handoff}, &s.pull)
	want := Epic{
		Repo: "acme/toy", ID: epicID, State: EpicWorking, Changed: s.now, Thread: 4, Number: 4, PullURL: pullURL, Title: "Count words",
		Worker: "ann", WorkerID: 1, Branch: "words", Session: "s1", Head: shaA, HeadMoved: s.now, Questions: handoff.Questions,
	}
	s.noteWork(Work{Head: shaA}, nil)
	equal(t, "after the same head again", s.epic(), want)
}

func TestClosingAPullRequestEndsItsEpic(t *testing.T) {
	for rule, row := range map[string]struct {
		before func(*scene)
		open   bool
		want   EpicState
	}{
		"a blocked one":                  {func(s *scene) { s.say(author, blocked) }, false, EpicCancelled},
		"a returned one":                 {func(s *scene) { s.judged(refusal) }, false, EpicCancelled},
		"not while it is open":           {func(s *scene) { s.judged(refusal) }, true, EpicReturned},
		"not one that awaits a verdict":  {func(s *scene) { s.judged(passes) }, false, EpicQueued},
		"not one that has moved on":      {func(s *scene) { s.judged(refusal); s.pull.Number = 5 }, false, EpicReturned},
		"not one that mends its landing": {func(s *scene) { s.judged(lands); s.follow(reverted(s.arrival())); s.judged(refusal) }, false, EpicReturned},
	} {
		s := newScene()
		row.before(s)
		s.pull.Open = row.open
		s.decide(SubjectOf(s.pull, epicID), func(book *Book) { book.NoteClosed(epicID, s.pull) })
		equal(t, rule, s.epic().State, row.want)
	}
	equal(t, "an epic without one", Epic{State: EpicWorking}.EndsWithItsPull(), false)
}

func TestWhenAPullRequestIsQuiet(t *testing.T) {
	for rule, row := range map[string]struct {
		change func(*Pull, *Work, *Epic)
		want   bool
	}{
		"after the whole time":         {func(*Pull, *Work, *Epic) {}, true},
		"with a handoff that is ready": {func(_ *Pull, w *Work, _ *Epic) { w.Handoff = &protocol.Handoff{Status: "ready"} }, true},
		"not with one that is blocked": {func(_ *Pull, w *Work, _ *Epic) { w.Handoff = &protocol.Handoff{Status: "blocked"} }, false},
		"not as a draft":               {func(p *Pull, _ *Work, _ *Epic) { p.Draft = true }, false},
		"not while the forge lags":     {func(p *Pull, _ *Work, _ *Epic) { p.Head = shaB }, false},
		"not after a comment":          {func(p *Pull, _ *Work, _ *Epic) { p.Updated = noon.Add(time.Second) }, false},
		"not after a push":             {func(_ *Pull, _ *Work, e *Epic) { e.HeadMoved = noon.Add(time.Second) }, false},
	} {
		pull, work, epic := Pull{Head: shaA, Updated: noon}, Work{Head: shaA}, Epic{HeadMoved: noon}
		row.change(&pull, &work, &epic)
		equal(t, rule, Quiet(pull, work, epic, time.Hour, noon.Add(time.Hour)), row.want)
	}
}

func TestWhichEpicsAPullRequestNames(t *testing.T) {
	for title, want := range map[string]protocol.EpicID{"wc-3: count words": "wc-3", "wc-3": "", "Count words: fast": ""} {
		equal(t, title, EpicOfTitle(title), want)
	}
	s := newScene()
	s.pull.Body = s.write(author, readyA)
	comments := []Text{s.write(stranger, "EPIC wc-7 CANCEL"), s.write(author, "EPIC WC-3 CANCEL"), s.write(author, "EPIC wc-9 CANCEL")}
	equal(t, "in its author's lines", EpicsOf(s.pull, comments), []protocol.EpicID{"wc-3", "wc-9"})
	s.pull.Title = "wc-1: start"
	equal(t, "and in its title", EpicsOf(s.pull, nil), []protocol.EpicID{"wc-1", "wc-3"})
}
