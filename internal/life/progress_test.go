package life

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/queue"
)

var began = time.Date(2030, 3, 14, 12, 0, 0, 0, time.UTC)

func seated(key string) Request {
	return Request{Answer: Answer{Key: key, Epic: "wc-1", State: Queued}, Heeded: true, Heard: began, Queued: began}
}

func runsOf(runs []Run) (told []string) {
	for _, run := range runs {
		told = append(told, run.Key+string(run.Question))
	}
	return told
}

var busyQueue = Queue{
	Chain: []string{"a", "b", "c", "d", "e"}, Trials: make([]queue.Trial, 6), Held: "a revert",
	Runs: []Run{
		{Key: "b", Question: checks.AskOld, Merges: 9}, {Key: "d", Merges: 4}, {Key: "c", Merges: 3}, {Key: "b", Merges: 2}, {Key: "a", Merges: 1},
		{Key: "c", Question: checks.AskRed, Merges: 1},
	},
}

func TestProgressNamesTheRunsThatCanLandARequest(t *testing.T) {
	for key, want := range map[string]string{"a": "1 [a b c]", "b": "2 [b c d]", "c": "3 [c d cred]", "d": "4 [d]", "e": "5 [d]", "late": "0 [d]"} {
		p := busyQueue.Progress(seated(key), began)
		if got := fmt.Sprint(p.Position, " ", runsOf(p.Runs)); got != want || p.Held == "" {
			t.Errorf("%s: got %s, want %s; held by %q", key, got, want, p.Held)
		}
	}
	if outside := busyQueue.Progress(Request{Heard: began}, began); outside.Runs != nil || outside.Held != "" || !outside.Heard.Equal(began) {
		t.Errorf("one that is not in the queue is told %+v", outside)
	}
}

func TestWhatWasTestedWithAMergeThatLeftIsVoid(t *testing.T) {
	suspecting := busyQueue
	suspecting.Suspects = []Suspect{{Key: "a"}, {Key: "gone"}}
	for name, c := range map[string]struct {
		from       Queue
		left, want string
	}{
		"nobody left":  {busyQueue, "", "[a b c d e] 6 [bold d c b a cred] 0"},
		"one left":     {busyQueue, "c", "[a b d e] 3 [bold b a cred] 0"},
		"a suspect is": {suspecting, "gone", "[b c d e] 1 [bold cred] 1"},
	} {
		q := c.from.Only(func(key string) bool { return key != c.left })
		if got := fmt.Sprint(q.Chain, len(q.Trials), runsOf(q.Runs), len(q.Suspects)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	if p := suspecting.Progress(seated("a"), began); p.Suspect == nil || p.Suspect.Key != "a" {
		t.Errorf("the suspect is told %+v", p)
	}
}

func TestAReplyTellsItsProgressEverMoreSeldom(t *testing.T) {
	request := seated("a")
	var edits []int
	for minute := range 40 {
		book := Open("acme/toy", began.Add(time.Duration(minute)*time.Minute), Rows{Requests: []Request{request}})
		book.NoteProgress("a", Queue{Runs: []Run{{Seen: []string{fmt.Sprint(min(minute, 15))}}}})
		if saved := book.Changes().Requests; len(saved) > 0 && saved[0].Unanswered {
			request, edits = saved[0], append(edits, minute)
		}
	}
	if !slices.Equal(edits, []int{2, 4, 8, 16}) {
		t.Errorf("it was edited in the minutes %v", edits)
	}
}

func TestANewAnswerTakesItsProgressAlong(t *testing.T) {
	for state, tells := range map[State]bool{Queued: true, Refused: false, New: false} {
		request := seated("a")
		request.State, request.Progress = New, &Progress{}
		book := Open("acme/toy", began, Rows{Requests: []Request{request}})
		if state != New {
			book.Move(book.request("a"), state, nil)
		}
		book.NoteProgress("a", busyQueue)
		book.NoteProgress("unknown", busyQueue)
		saved := append(book.Changes().Requests, Request{})[0]
		if (saved.Progress != nil) != tells || tells && saved.Progress.Position != 1 {
			t.Errorf("%s tells %+v", state, saved.Progress)
		}
		if late := (Progress{At: began.Add(time.Hour), Position: 7}); late.Outdates(*book.request("a")) != tells {
			t.Errorf("%s: an hour later, a change is told: %t", state, !tells)
		}
	}
}

func TestAnIgnoredLineCountsOnlyWhereNothingElseIsToBeSaid(t *testing.T) {
	line := Request{Answer: Answer{Key: "k", State: Refused}, Number: 4, Decided: began}
	for _, c := range []struct {
		epic Epic
		want EpicState
	}{
		{Epic{}, EpicReturned}, {Epic{State: EpicWorking, Number: 4}, EpicReturned}, {Epic{State: EpicWorking, Number: 5}, EpicWorking}, {Epic{State: EpicBlocked}, EpicBlocked},
	} {
		if got := c.epic.WithIgnored(line); got.State != c.want || got.Returns != 0 || got.Changed.Equal(began) != (c.want == EpicReturned) {
			t.Errorf("%+v becomes %+v", c.epic, got)
		}
	}
}
