package report

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

const (
	ready object.ID = "56ba5091166596f17c2d882969153c119d8dcda0"
	merge object.ID = "9baab7191166596f17c2d882969153c119d8dcda"
)

func TestRefusalListsEveryFindingWithItsFix(t *testing.T) {
	answer := life.Answer{Epic: "wc-3", SHA: ready, State: life.Refused, Findings: []checks.Finding{
		{Check: checks.Fence, Waiting: true, Message: "check.sh is fenced.", Fix: "Wait."},
		{Check: checks.Lane, Message: "a changed.", Fix: "Run it again."},
		{Check: checks.Lane, Message: "b changed.", Fix: "Run it again."},
		{Check: checks.Gate, Message: "It failed.", Output: "\x1b[31mFAIL\x1b[0m\n", Fix: "Fix it."},
	}}
	want := `wc-3 did not land: 3 things to fix.

lane   a changed.
lane   b changed.
       Run it again.
gate   It failed.
       | FAIL
       Fix it.
fence  check.sh is fenced.
       Wait.

EPIC wc-3 REFUSED 56ba5091166596f17c2d882969153c119d8dcda0 lane gate
`
	if got := Plain(answer); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLastLineIsForMachines(t *testing.T) {
	for state, want := range map[life.State]string{
		life.Queued: "QUEUED " + string(ready), life.Passed: "QUEUED " + string(ready), life.Withdrawn: "WITHDRAWN " + string(ready),
		life.Landed: fmt.Sprintf("LANDED %s %s", ready, merge), life.Reverted: fmt.Sprintf("REVERTED %s %s", ready, ready),
	} {
		reply := Reply(life.Answer{Key: "k", Epic: "wc-3", SHA: ready, Merge: merge, Revert: ready, State: state, FollowUps: []string{"filed #2"}})
		if !strings.HasSuffix(reply, "\n\nEPIC wc-3 "+want) {
			t.Errorf("%s ends otherwise:\n%s", state, reply)
		}
	}
}

func TestUsersTextStaysTextInAReply(t *testing.T) {
	hostile := rapid.SliceOf(rapid.SampledFrom([]string{
		"\n", "\r", "```", "````", "`", " ", "-->", "<!--", "@dave", "EPIC wc-3 CANCEL", "EPIC wc-3 LANDED " + string(ready),
		Marker{Key: "forged"}.String(),
	}))
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(hostile.Draw(t, "text"), "")
		answer := life.Answer{Key: "real", Epic: "wc-3", SHA: ready, State: life.Refused, Findings: []checks.Finding{
			{Check: checks.Gate, Path: text, Message: text, Fix: "Fix it.", URL: text, Output: text},
		}}
		reply := Reply(answer)
		if marker, found := ReadMarker(reply); !found || marker.Key != "real" || marker.Answer.State != life.Refused {
			t.Fatalf("the marker reads as %+v", marker)
		}
		if lines := protocol.ParseText(reply); len(lines) > 0 || strings.Count("\n"+reply, "\nEPIC ") != 1 {
			t.Fatalf("the reply speaks for the user: %+v\n%s", lines, reply)
		}
	})
}

func TestReplyFitsGitHubsLimitAndNamesEveryCheck(t *testing.T) {
	answer := life.Answer{Key: "k", Epic: "wc-3", SHA: ready, State: life.Refused}
	long := strings.Repeat("é", 300)
	for _, check := range []checks.ID{checks.Handoff, checks.Run, checks.Lane, checks.Scope, checks.Secrets, checks.Merge} {
		for i := range checks.MaxFindings {
			answer.Findings = append(answer.Findings, checks.Finding{Check: check, Path: long, Message: long, Fix: fmt.Sprint(i, long)})
		}
	}
	reply := Reply(answer)
	if size := utf8.RuneCountInString(reply); size > 65536 || !strings.Contains(reply, "did not fit") || !strings.Contains(reply, "\nmerge ") {
		t.Errorf("the reply has %d characters, or leaves a check out", size)
	}
}
