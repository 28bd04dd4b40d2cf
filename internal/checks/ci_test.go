package checks

import (
	"strings"
	"testing"
	"time"

	"landbot/internal/checks/ci"
)

func missingAmong(seen ...ci.Check) func(*Facts) {
	return func(f *Facts) { f.CI = []ci.Result{{Name: "unit", State: ci.Missing, Seen: seen}} }
}

func TestRequiredChecksMustSucceedAndOnlyAFailureRefuses(t *testing.T) {
	unit := func(state ci.State) func(*Facts) {
		return func(f *Facts) { f.CI = []ci.Result{{Name: "lint", State: ci.Success}, {Name: "unit", State: state}} }
	}
	table{
		"success passes":   {unit(ci.Success), nil},
		"failure refuses":  {unit(ci.Failure), findings{refuses(CI, "", "unit failed on aaaaaaa", "write a new READY line")}},
		"pending waits":    {unit(ci.Pending), findings{waits(CI, "", "unit has not finished on aaaaaaa")}},
		"missing waits":    {unit(ci.Missing), findings{waits(CI, "", "unit has not finished on aaaaaaa")}},
		"skipped waits":    {unit(ci.Skipped), findings{waits(CI, "", "unit was skipped", "Have it run")}},
		"no verdict waits": {unit(ci.Errored), findings{waits(CI, "", "without a verdict", "Rerun it")}},
		"one that others passed over names them": {
			missingAmong(ci.Check{Name: "vet"}, ci.Check{Name: "unit", From: "bob"}, ci.Check{Name: "vet"}),
			findings{waits(CI, "", "unit has not appeared on aaaaaaa (seen instead: unit from bob, vet).", "goes on when it succeeds")},
		},
		"not while they run": {missingAmong(ci.Check{Name: "vet", State: ci.Pending}), findings{waits(CI, "", "unit has not finished on aaaaaaa.")}},
		"another spelling needs an admin": {
			missingAmong(ci.Check{Name: "ci / unit (push)"}), findings{waits(CI, "", "seen instead: ci / unit (push)", "needs an admin", "required_checks")},
		},
		"each check is named": {
			func(f *Facts) {
				f.CI = []ci.Result{{Name: "lint", State: ci.Pending}, {Name: "unit", State: ci.Failure}}
			},
			findings{waits(CI, "", "lint"), refuses(CI, "", "unit")},
		},
	}.judge(t, passing)
}

// A link to a running check would have the reply edited when CI starts.
func TestOnlyAFinishedCheckIsLinked(t *testing.T) {
	const url = "https://ci.example/7"
	for state, want := range map[ci.State]string{ci.Failure: url, ci.Errored: url, ci.Skipped: url, ci.Pending: ""} {
		f := passing()
		f.CI = []ci.Result{{Name: "unit", State: state, URL: url}}
		if got := Judge(f)[0].URL; got != want {
			t.Errorf("%s links to %q, want %q", state, got, want)
		}
	}
}

func TestCheckThatHasNotAppearedInAnHourNeedsAnAdmin(t *testing.T) {
	for _, row := range []struct {
		state  ci.State
		waited time.Duration
		admin  bool
	}{{ci.Missing, time.Hour - time.Second, false}, {ci.Missing, time.Hour, true}, {ci.Pending, 2 * time.Hour, false}} {
		f := passing()
		f.CI = []ci.Result{{Name: "unit", State: row.state}}
		got := Aged(Judge(f), row.waited)[0]
		if (got.Admin != "") != row.admin || strings.Contains(got.Fix, "needs an admin") != row.admin || got.Absent || !got.Waiting {
			t.Errorf("%s after %s: %+v", row.state, row.waited, got)
		}
	}
}

func TestOnlySomeOfManySeenChecksAreListed(t *testing.T) {
	for count, want := range map[int]string{0: "", 10: " (seen instead: a, b, c, d, e, f, g, h, i, j)", 12: " (seen instead: a, b, c, d, e, f, g, h, i, j, and 2 more)"} {
		result := ci.Result{Name: "unit"}
		for _, letter := range "abcdefghijkl"[:count] {
			result.Seen = append(result.Seen, ci.Check{Name: string(letter)})
		}
		if got := SeenInstead(result); got != want {
			t.Errorf("of %d: %q", count, got)
		}
	}
}
