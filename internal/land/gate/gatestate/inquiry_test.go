package gatestate

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/record"
)

// toldInquiry puts into words what an inquiry found, what it keeps, and which runs it wants.
func toldInquiry(q *inquiry) string {
	words := strings.Fields(toldProof(record.Proof{Old: q.old, Red: q.red}))
	say := func(when bool, word string) {
		if when {
			words = append(words, word)
		}
	}
	say(q.proof.OldRun != nil, "rereads")
	say(q.proof.RedFailed, "lasts")
	say(q.stale, "stale")
	say(q.culprit != nil, "culprit")
	say(q.proof.Acquitted != "", "acquitted")
	if q.proof.Doubts != nil {
		words = append(words, "waits"+toldDoubts(*q.proof.Doubts))
	}
	say(len(q.wanted) > 0, fmt.Sprint("wants ", q.wanted))
	return strings.Join(words, " ")
}

func TestWhatRunsAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		rules      Rules
		proof      Proof
		tip        Tip
		runs, want string
	}{
		"main's tests pass": {proof: Proof{Trees: asksOld}, runs: "old:green", want: "old=passed rereads"},
		"on main itself, whose run no push reads again": {
			proof: Proof{Trees: Trees{Main: "m", Base: "m", Own: "own", Old: "m"}}, runs: "m:green", want: "old=passed"},
		"a report says nothing without main's": {rules: reports, proof: Proof{Trees: asksOld}, runs: "old:green=Add", want: "wants [m]"},
		"a failure has its alibi and its merge tested at once": {
			proof: Proof{Trees: asksOld}, runs: "m:green@0 old:red@1", want: "wants [m own]"},
		"a finding on main's tests needs no run": {
			proof: Proof{Trees: asksOld, Doubts: &checks.Doubts{Old: &checks.GateRun{}}}, want: "old=failed waits old"},
		"another finding does not answer for them": {proof: Proof{Trees: asksOld, Doubts: &checks.Doubts{}}, want: "waits wants [old]"},

		"a wanted failure is not retried": {
			rules: Rules{Retries: 1}, proof: Proof{Trees: asksRed}, runs: "new:red@1 m:green@1", want: "red=failed lasts"},
		"it lasts only once its base has passed since": {proof: Proof{Trees: asksRed}, runs: "m:green@0 new:red@1", want: "red=failed"},
		"which a waived merge does not show":           {proof: Proof{Trees: asksRed}, runs: "m:green@0 new:red@1 own:waived@2", want: "red=failed"},
		"until then it is lost with its base": {
			proof: Proof{Trees: asksRed}, tip: Tip{Asks: Questions{Base: "mx"}}, runs: "m:green@0 new:red@1", want: "red=failed stale"},
		"afterwards it is not": {
			proof: Proof{Trees: asksRed}, tip: Tip{Asks: Questions{Base: "mx"}}, runs: "new:red@1 m:green@1", want: "red=failed lasts"},
		"with no test of its own, main must fail afresh": {
			proof: Proof{Trees: Trees{Main: "m", Base: "m", Own: "own", Red: "m"}, Aimed: at(5)}, runs: "m:red@0", want: "wants [m]"},
		"tests that do not build are red": {rules: reports, proof: Proof{Trees: asksRed}, runs: "m:green=Add new:red=#toy", want: "red=failed lasts"},
		"so are those that hang":          {rules: reports, proof: Proof{Trees: asksRed}, runs: "m:green=Add new:hung=Add", want: "red=failed lasts"},
		"and those that leave no report":  {rules: reports, proof: Proof{Trees: asksRed}, runs: "m:green=Add new:red", want: "red=failed lasts"},

		"a repair may mend one of main's failures": {
			rules: reports, proof: Proof{Trees: asksRed}, runs: "m:red=!Add,!Sub new:red=!Add,!Sub own:red=Add,!Sub", want: "red=failed lasts"},
		"or its build": {rules: reports, proof: Proof{Trees: asksRed}, runs: "m:red=#toy,!Sub new:red=#toy,!Sub own:red=!Sub", want: "red=failed lasts"},
		"a test that only begins to run mends nothing": {
			rules: reports, proof: Proof{Trees: asksRed}, runs: "m:red=~Add,!Sub new:red=~Add,!Sub own:red=Add,!Sub", want: "red=passed"},
		"nor does a quarantined one": {
			rules: Rules{Reports: true, Quarantine: []string{"Add"}}, proof: Proof{Trees: asksRed},
			runs: "m:red=!Add,!Sub new:red=!Add,!Sub own:red=Add,!Sub", want: "red=passed"},
		"nor a merge with no report": {rules: reports, proof: Proof{Trees: asksRed}, runs: "m:red=#toy new:red=#toy own:red", want: "red=passed"},

		"a loss needs a fresh alibi": {
			rules: reports, proof: Proof{Trees: asksNeither, Lossy: true}, runs: "m:green@0=Add,Sub own:green@1=Add", want: "wants [m]"},
		"and with one it waits": {
			rules: reports, proof: Proof{Trees: asksNeither, Lossy: true}, runs: "own:green@1=Add m:green@1=Add,Sub", want: "waits Sub"},
		"a merge that loses nothing needs none": {
			rules: reports, proof: Proof{Trees: asksNeither, Lossy: true}, runs: "m:green@0=Add own:green@1=Add", want: "acquitted"},
		"a merge that fails is the gate's, whatever it loses": {
			rules: reports, proof: Proof{Trees: asksNeither, Lossy: true}, runs: "m:green=Add,Sub own:red=!Add", want: "culprit"},
		"no report is no finding where main has none": {
			rules: reports, proof: Proof{Trees: asksNeither, Lossy: true}, runs: "m:unreported own:unreported", want: "acquitted"},
	} {
		c.tip.Asks.Base = cmp.Or(c.tip.Asks.Base, "m")
		q := &inquiry{state: stateOf(c.runs), rules: c.rules, proof: &c.proof, tip: c.tip}
		q.ask()
		if got := toldInquiry(q); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestFindingsEndWhenTheirRepeatLosesNothing(t *testing.T) {
	for runs, stands := range map[string]bool{
		"m:green=Add own:green=Add old:green=Add": false,
		"m:green=Add own:green=~Add old:red=!Add": true,
		"m:red=!Add own:green=Add old:green=Add":  true,
		"m:green=Add own:running old:running":     true,
	} {
		for _, doubts := range []checks.Doubts{{LostCount: 1}, {Old: &checks.GateRun{}}} {
			q := &inquiry{state: stateOf(runs), rules: reports, proof: &Proof{Trees: asksOld, Doubts: &doubts}}
			if q.repeat() != stands {
				t.Errorf("%s: the finding%s should stand: %t", runs, toldDoubts(doubts), stands)
			}
		}
	}
}

func TestOldTestsThatPassByNotRunningAreNamed(t *testing.T) {
	lost := reportOf("~Sub").Tests
	if what := explainOld(runOf("old:green"), lost).What; !strings.Contains(what, "did not run: Sub") {
		t.Errorf("a green run: %q", what)
	}
	if what := explainOld(Run{Outcome: Outcome{Result: Red, What: "exit 1"}}, lost).What; what != "exit 1" {
		t.Errorf("a red run: %q", what)
	}
}
