package ci

import "testing"

func TestWorstFittingReportDecides(t *testing.T) {
	reported := []Check{
		{Name: "twins", From: "a", State: Success}, {Name: "twins", From: "b", State: Failure},
		{Name: "ci/unit", From: "actions", AppID: 7, State: Success}, {Name: "ci/e2e/web", From: "travis[bot]", State: Pending},
		{Name: "lint", State: Skipped},
	}
	for required, want := range map[Required]State{
		{Name: "twins"}:                      Failure,
		{Name: "twins", From: "A"}:           Success,
		{Name: "twins", From: "c"}:           Missing,
		{Name: "ci/unit", AppID: 7}:          Success,
		{Name: "ci/unit", AppID: 8}:          Missing,
		{Name: "ci/e2e/web", From: "travis"}: Pending,
		{Name: "ci/*"}:                       Missing,
		{Name: "ci/*", Glob: true}:           Pending,
		{Name: "lint"}:                       Skipped,
	} {
		if got := Worst(Evaluate([]Required{required}, reported)).State; got != want {
			t.Errorf("%+v is %s, want %s", required, got, want)
		}
	}
}
