package gate_test

import (
	"errors"
	"strings"
	"testing"

	"landbot/internal/land/gate"
	"landbot/test/testkit"
)

const (
	passingReport = `echo '<testsuite><testcase classname="toy" name="add"/></testsuite>' >report.xml`
	failingReport = `echo '<testsuite><testcase classname="toy" name="add"><failure>got 3</failure></testcase></testsuite>' >report.xml`
	brokenReport  = `echo '<testsuite name="toy"><testcase name="TestMain"><failure>no build</failure></testcase></testsuite>' >report.xml`
)

func TestExitCodeAndReportMustBothPass(t *testing.T) {
	const named = "Failed: toy.add\n== toy.add\ngot 3"
	for name, c := range map[string]struct {
		command              string
		result               gate.Result
		reported, unreported bool
		what, output, logged string
	}{
		"both pass":             {passingReport, gate.Green, true, false, "", "", ""},
		"both fail":             {failingReport + "; false", gate.Red, true, false, "The gate's command failed", named, "got 3"},
		"only the report fails": {failingReport, gate.Red, true, false, "The gate's command failed, by its report", named, "got 3"},
		"a build fails":         {brokenReport + "; false", gate.Red, true, false, "The gate's command failed", "Failed: toy (outside any test)\n== toy (outside any test)\nno build\nconsole", "no build"},
		"an empty report":       {"touch report.xml", gate.Red, false, true, "The gate's command left report.xml, which is empty,", "console", "is empty"},
		"a later step fails":    {passingReport + "; false", gate.Red, true, false, "The gate's command failed", "console", "console"},
		"no report":             {"true", gate.Red, false, true, "report.xml", "console", "report.xml"},
		"no report, and fails":  {"false", gate.Red, false, false, "The gate's command failed", "console", "report.xml"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			run := m.firstRun(byCommand("echo console; "+c.command, "report.xml"))
			if run.Result != c.result || run.Reported != c.reported || run.Unreported != c.unreported || !strings.Contains(run.What, c.what) || run.Output != c.output {
				t.Errorf("got %+v", run.Outcome)
			}
			m.shelf.Lock()
			defer m.shelf.Unlock()
			if (run.Report != nil) != c.reported || (m.shelf.reports[run.Candidate] != nil) != c.reported {
				t.Errorf("the run has the report %v, and the archive %v", run.Report, m.shelf.reports)
			}
			if run.Result == gate.Green && len(m.shelf.logs) > 0 || run.Result == gate.Red && (run.URL != "log 1" || !strings.Contains(m.shelf.logs[0], c.logged)) {
				t.Errorf("the logs are %q, at %q", m.shelf.logs, run.URL)
			}
		})
	}
}

func TestCommittedReportCountsForNothing(t *testing.T) {
	m := newMachine(t)
	m.tips[1].Commit = m.work.Commit("forged", testkit.Files{"report.xml": `<testsuite><testcase name="add"/></testsuite>`})
	m.tips[1].Tree = m.work.ID("HEAD^{tree}")
	m.work.Run("push", "-q", m.remote.Dir, "HEAD:refs/heads/work")
	testkit.Must(t, m.mirror.Refresh(t.Context()))
	if run := m.firstRun(byCommand("true", "report.xml")); run.Result != gate.Red || !run.Unreported {
		t.Errorf("got %+v", run.Outcome)
	}
}

func TestLostLogChangesNoVerdict(t *testing.T) {
	m := newMachine(t)
	m.shelf.logsErr = errors.New("disk full")
	if run := m.firstRun(byCommand("echo why; false")); run.Result != gate.Red || run.URL != "" || run.Output != "why" {
		t.Errorf("got %+v", run.Outcome)
	}
}

func TestReportThatCannotBeStoredGivesNoVerdict(t *testing.T) {
	m := newMachine(t)
	m.shelf.reportsErr = errors.New("disk full")
	if run := m.firstRun(byCommand(passingReport, "report.xml")); run.Result != gate.Inconclusive || run.Reported || run.Output != "disk full" {
		t.Errorf("got %+v", run.Outcome)
	}
}

func TestRunKeepsItsReportOrIsForgotten(t *testing.T) {
	m, policy := newMachine(t), byCommand(passingReport, "report.xml")
	m.firstRun(policy)
	restarted := m.open(policy)
	m.shelf.reportsErr = errors.New("the database is away")
	if _, err := restarted.Step(t.Context(), gate.Chain{Tips: m.tips[:2]}); err == nil {
		t.Error("a step went on without the report")
	}
	m.shelf.reportsErr = nil
	for _, source := range []string{"the archive", "memory"} {
		if got := m.step(restarted, 1); got.Land != 1 || got.Run.Report == nil {
			t.Errorf("from %s: got %+v", source, got)
		}
		clear(m.shelf.reports)
	}
	if got := m.step(m.open(policy), 1); got.Land != 0 || len(got.Start) != 1 {
		t.Errorf("without its report: got %+v", got)
	}
}

func TestOnlyKeysThatAreSetChangeWhichRunsCount(t *testing.T) {
	m := newMachine(t)
	plain, reported, forgiving := byCommand("make test"), byCommand("make test", "report.xml"), byCommand("make test", "report.xml")
	forgiving.Gate.Quarantine = []string{"toy.add"}
	const stored = "7d992481e103344e" // by the first release, for this command
	a, b, c := m.open(plain).Rules.Policy, m.open(reported).Rules.Policy, m.open(forgiving).Rules.Policy
	if a != stored || a == b || b == c {
		t.Errorf("the fingerprints are %s, %s and %s", a, b, c)
	}
}
