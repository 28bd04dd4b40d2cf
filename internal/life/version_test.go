package life

import (
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/protocol"
)

var (
	shaA, shaB = strings.Repeat("a", 40), strings.Repeat("b", 40)
	noon       = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
)

func comment(body string, second int) Text {
	return Text{Kind: TextComment, ID: 7, Number: 4, OnPull: true, Body: body, Updated: noon.Add(time.Duration(second) * time.Second)}
}

func ready(sha, url string) string { return "EPIC wc-3 READY " + sha + " " + url }

// Keys are stored, and hidden in replies: another way of making them would answer every READY again.
func TestKeysNeverChange(t *testing.T) {
	const want = "d5640476a39120976296"
	for _, body := range []string{ready(shaA, "pending"), "Done.\n\n**" + strings.ToUpper(ready(shaA, "https://example.com/a/b/pull/4")) + "**"} {
		if lines, _ := counting(comment(body, 0)); lines[0].Key != want {
			t.Errorf("the key of %q is %s, want %s", body, lines[0].Key, want)
		}
	}
}

func TestLastLineOfATextWins(t *testing.T) {
	for body, want := range map[string][]protocol.Verb{
		ready(shaA, "pending") + "\n\nEPIC wc-3 CANCEL":                               {protocol.Cancel},
		"EPIC wc-3 CANCEL\n\n" + ready(shaA, "pending"):                               {protocol.Ready},
		ready(shaA, "pending") + "\n\nEPIC wc-9 CANCEL":                               {protocol.Cancel, protocol.Ready},
		ready(shaA, "pending") + "\n\n" + ready("abc1234", "pending"):                 {protocol.Ready},
		"EPIC wc-9 CANCEL\n\n" + ready(shaA, "pending"):                               {protocol.Cancel, protocol.Ready},
		"EPIC wc-9 CANCEL\n\nEPIC wc-3 BLOCKED no disk":                               {protocol.Cancel, protocol.Blocked},
		"EPIC wc-3 CANCEL\n\nEPIC wc-3 BLOCKED no disk":                               {protocol.Blocked},
		ready(shaA, "pending") + "\n\nEPIC wc-9 READY " + shaB + " pending":           {protocol.Ready},
		"EPIC wc-3 CANCEL\n\n" + ready(shaA, "https://example.com/a/b/pull/5"):        {protocol.Cancel},
		"EPIC wc-3 CANCEL\n\n" + ready(shaA, "https://example.com/a/b/pull/4"):        {protocol.Ready},
		"EPIC wc-3 GRANT docs/\n\nEPIC wc-3 GRANT docs/\n\nEPIC wc-3 APPROVE " + shaA: {protocol.Grant, protocol.Approve},
		"EPIC wc-3 GRANT docs/\n\n" + ready(shaA, "pending"):                          {protocol.Grant, protocol.Ready},
	} {
		var got []protocol.Verb
		lines, _ := counting(comment(body, 0))
		for _, line := range lines {
			got = append(got, line.Verb)
			if line.Fault != nil {
				t.Errorf("%q: a near miss won", body)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", body, got, want)
		}
	}
}

func TestOnlyANewerVersionOfATextIsHeard(t *testing.T) {
	var known Heard
	for i, step := range []struct {
		text          Text
		fresh, erased int
	}{
		{comment(ready(shaA, "pending"), 0), 1, 0},
		{comment(ready(shaA, "pending"), 0), 0, 0},
		{comment(ready(shaB, "pending"), 0), 1, 1},
		{comment(ready(shaA, "pending"), 0), 0, 0}, // the first webhook again
		{comment("Typo.\n\n"+ready(shaB, "pending"), 5), 0, 0},
		{comment("", 3), 0, 0}, // late
		{comment(ready(shaA, "pending"), 6), 1, 1},
		{comment(ready(shaA, "pending")+"\n\nEPIC wc-3 CANCEL", 7), 1, 0},
		{comment(ready(shaA, "pending"), 8), 0, 1}, // taking the CANCEL out revives nothing
	} {
		difference := Compare(known, Version{Text: step.text})
		next, fresh, erased := difference.Next, difference.Added, difference.Erased
		known = next
		if len(fresh) != step.fresh || len(erased) != step.erased {
			t.Errorf("step %d adds %d lines and drops %d, want %d and %d", i, len(fresh), len(erased), step.fresh, step.erased)
		}
	}
}

func TestAPollIsNeverARepeat(t *testing.T) {
	first := Version{Text: comment(ready(shaA, "pending"), 0), Polled: true}
	known := Compare(Compare(Heard{}, first).Next, Version{Text: comment("", 0)}).Next
	if len(Compare(known, first).Added) != 1 {
		t.Error("a line that a poll shows to be back is not heard")
	}
}

func TestWhatADifferenceHolds(t *testing.T) {
	const cancel, grant = "EPIC wc-3 CANCEL", "EPIC wc-3 GRANT docs/"
	for _, row := range []struct {
		before, after        string
		empty, onlyWithdraws bool
	}{
		{cancel, "So.\n\n" + cancel, true, true},
		{grant, cancel, false, true},
		{cancel, "", false, true},
		{"", cancel + "\n\n" + grant, false, false},
		{"", "PAUSED wc-3 abc1234", false, false},
		{ready("abc1234", "pending") + "\n\n" + cancel, ready("abc1234", "pending"), false, false},
		{cancel + "\n\n" + ready(shaA, "pending"), ready(shaA, "pending"), true, true},
	} {
		got := Compare(Compare(Heard{}, Version{Text: comment(row.before, 0)}).Next, Version{Text: comment(row.after, 1)})
		if got.Empty() != row.empty || got.OnlyWithdraws() != row.onlyWithdraws {
			t.Errorf("%+v gives %+v", row, got)
		}
	}
}

func TestLinesOfOneSecondGoByTheirTextAndThenTheirPlace(t *testing.T) {
	body := Text{Kind: TextBody, ID: 99, Updated: noon}
	order := []Moment{comment("", -1).Moment(5), body.Moment(3), comment("", 0).Moment(0), comment("", 0).Moment(1)}
	if !slices.IsSortedFunc(order, Moment.Compare) || order[2].Compare(order[3]) == 0 {
		t.Errorf("%v is not in order", order)
	}
}
