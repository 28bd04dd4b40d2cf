package checks

import (
	"testing"

	"landbot/internal/protocol"
)

func TestARunAtTheLanesHeadMustHavePassed(t *testing.T) {
	table{
		"no run is refused": {
			func(f *Facts) { f.Work.Runs = nil },
			findings{refuses(Run, handoffFile, "lists no run", "bbbbbbb", "list its id under runs")},
		},
		"a good run at another head does not count": {
			func(f *Facts) { f.Work.Runs[0].Content.Head = otherSHA },
			findings{refuses(Run, handoffFile, "lists no run")},
		},
		"a failed run is believed over the handoff": {
			func(f *Facts) { f.Work.Runs[0].Content.Status = "failed" },
			findings{refuses(Run, runFile, "gates.status is failed, not passed", "Run the check again")},
		},
		"only failures at the lane's head are named": {
			func(f *Facts) {
				f.Work.Runs = []RunFile{recordedRun("run-0", otherSHA, "failed"), recordedRun("run-1", laneSHA, "partial")}
			},
			findings{refuses(Run, runFile, "partial")},
		},
		"one good run is enough": {
			func(f *Facts) {
				f.Work.Runs = []RunFile{{Problem: "it is missing"}, recordedRun("run-1", laneSHA, "failed"), recordedRun("run-2", laneSHA, "passed")}
			},
			nil,
		},
		"an unreadable run is refused": {
			func(f *Facts) { f.Work.Runs = []RunFile{{Path: runFile, Problem: "it is not JSON."}} },
			findings{refuses(Run, runFile, "runs/run-1.json: it is not JSON. Run")},
		},
		"the newest run is judged even when its head is wrong": {
			func(f *Facts) {
				f.Work.Runs = []RunFile{recordedRun("run-0", otherSHA, "failed"), recordedRun("run-1", otherSHA, "ok")}
			},
			findings{refuses(Run, handoffFile, "lists no run"), refuses(Run, runFile, "gates.status is ok")},
		},
		"and when the handoff has no lane": {
			func(f *Facts) {
				f.Work.Handoff.Content.Lane, f.Work.Handoff.Content.Runs, f.Work.Runs[0].Content.Status = nil, []string{"run-1"}, "ok"
				f.Work.Handoff.Problems = []string{"lane is missing"}
			},
			findings{refuses(Handoff, handoffFile), refuses(Run, runFile, "gates.status is ok")},
		},
		"a field that cannot be read hides no other, and is named once": {
			func(f *Facts) {
				f.Work.Runs[0].Problem, f.Work.Runs[0].Content, f.Policy.Results = "gates.status is missing", &protocol.Run{}, []string{"lint"}
			},
			findings{refuses(Run, runFile, "gates.status is missing"), refuses(Run, runFile, "required result lint")},
		},
		"a run with any such field is not believed": {
			func(f *Facts) { f.Work.Runs[0].Problem = "gates.status is given more than once" },
			findings{refuses(Run, runFile, "more than once")},
		},
		"another epic's run is refused": {
			func(f *Facts) { f.Work.Runs[0].Content.Epic = "wc-4" },
			findings{refuses(Run, runFile, "a run of epic wc-4")},
		},
		"a run need not name its epic": {func(f *Facts) { f.Work.Runs[0].Content.Epic = "" }, nil},
		"a run in which nothing passed is refused": {
			func(f *Facts) { f.Work.Runs[0].Content.Results[0].Outcome = "skipped" },
			findings{refuses(Run, runFile, "none of its results passed")},
		},
	}.judge(t, passingWithEvidence)
}

func TestBlockingAndRequiredResultsMustPass(t *testing.T) {
	blocking, advisory := new("blocking"), new("advisory")
	lint := func(outcome string, severity *string, required ...string) func(*Facts) {
		return func(f *Facts) {
			run := f.Work.Runs[0].Content
			run.Results = append(run.Results, protocol.Result{ID: "lint", Outcome: outcome, Severity: severity})
			f.Policy.Results = required
		}
	}
	failed := refuses(Run, runFile, "the result lint is failed")
	notPassed := refuses(Run, runFile, "the required result lint did not pass")
	table{
		"a blocking failure is refused":      {lint("failed", blocking), findings{failed}},
		"a result blocks unless it says not": {lint("failed", nil), findings{failed}},
		"an unavailable result is refused":   {lint("unavailable", blocking), findings{refuses(Run, runFile, "lint is unavailable")}},
		"a blocking result may be skipped":   {lint("skipped", blocking), nil},
		"an advisory one may fail":           {lint("failed", advisory), nil},
		"a required one that passed passes":  {lint("passed", nil, "unit", "lint"), nil},
		"a required one may not fail, ever":  {lint("failed", advisory, "lint"), findings{failed, notPassed}},
		"a required one may not be skipped":  {lint("skipped", nil, "lint"), findings{notPassed}},
		"a required one may not be left out": {lint("passed", nil, "e2e"), findings{refuses(Run, runFile, "required result e2e")}},
	}.judge(t, passingWithEvidence)
}

func TestBelievedRunIsTheFirstGoodOne(t *testing.T) {
	f := passingWithEvidence()
	f.Work.Runs = []RunFile{
		recordedRun("run-1", otherSHA, "passed"), recordedRun("run-2", laneSHA, "failed"),
		recordedRun("run-3", laneSHA, "passed"), recordedRun("run-4", laneSHA, "passed"),
	}
	if run, found := BelievedRun(f); !found || run.ID != "run-3" {
		t.Errorf("believed %q, want run-3", run.ID)
	}
	f.Work.Handoff.Content.Lane = nil
	if run, found := BelievedRun(f); found {
		t.Errorf("believed %q without a lane", run.ID)
	}
}
