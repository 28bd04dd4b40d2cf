package checks

import (
	"testing"

	"landbot/internal/checks/ci"
)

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
