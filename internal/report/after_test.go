package report

import (
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

func TestAnAfterLineIsAnsweredWithWhatWasUnderstood(t *testing.T) {
	type ids = []protocol.EpicID
	line := func(after ...protocol.EpicID) protocol.Line {
		return protocol.Line{Verb: protocol.After, Epic: "wc-4", After: after}
	}
	for want, response := range map[string]life.Response{
		"With this line, no AFTER line holds wc-4 back.": {Line: line()},
		"With this line, wc-4 lands only after wc-2. landbot has not heard of wc-2 yet; if that is a slip, write the line again.": {
			Line: line("wc-2"), Precedents: life.Precedents{Epics: ids{"wc-2"}}, Unheard: ids{"wc-2"},
		},
		"With this line, wc-4 lands only after wc-1. A coordinator or owner named wc-1, and only one of them can lift that.": {
			Line: line(), Precedents: life.Precedents{Epics: ids{"wc-1"}, Led: ids{"wc-1"}},
		},
	} {
		if got := afterRead(response); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestARevertLineIsToldHowItStands(t *testing.T) {
	recall := life.Recall{Epic: "wc-3", Branch: "main"}
	landing := life.Landing{Merge: merge, Followers: []protocol.EpicID{"wc-4"}}
	for want, news := range map[string]life.RecallNews{
		"is taking wc-3 (9baab71) off `main`":             {Recall: recall, Accepted: true},
		"has taken wc-3 (9baab71) off `main`, by 56ba509": {Recall: recall, Accepted: true, Revert: ready},
		"is off main already":                             {Recall: recall, Findings: []checks.Finding{checks.NothingToRevert("wc-3", "main")}},
	} {
		if got := Recall(news, landing, nil); !strings.Contains(got, want) || !strings.HasSuffix(got, "not reverted with it: wc-4.") {
			t.Errorf("want %q and the follower in:\n%s", want, got)
		}
	}
	if got := Recall(life.RecallNews{Recall: recall}, landing, nil); got != "" {
		t.Errorf("with no news it says %q", got)
	}
}

func TestOnlyAnOpenReplySaysThatAPauseHoldsIt(t *testing.T) {
	pause := life.NewPause("ask @dave", time.Date(2030, 1, 31, 17, 30, 0, 0, time.UTC))
	const told = "Landings are paused until 2030-01-31 17:30 UTC. This keeps its place, and then goes on by itself. The reason: `ask @dave`"
	for state, want := range map[life.State]bool{life.Queued: true, life.Waiting: true, life.Refused: false, life.Landed: false} {
		reply := Reply(life.Answer{Epic: "wc-3", SHA: ready, Merge: merge, State: state, Pause: pause})
		if strings.Contains(reply, told) != want {
			t.Errorf("%s reads:\n%s", state, reply)
		}
	}
}
