package gate

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/checks/testreport"
	"landbot/internal/land/sandbox"
)

// remains is what the gate's command left behind. Without gate.reports, that is only its result.
type remains struct {
	sandbox.Result
	inSetup    bool // the result is that of gate.setup, which failed
	report     *testreport.Report
	unreadable error // why there is no report; it completes "The gate's command"
}

// outcome is green only if the exit code and the report both say so.
func (r remains) outcome() Outcome {
	if r.inSetup {
		return exitOutcome(gateSetup, r.Result)
	}
	outcome := exitOutcome(gateCommand, r.Result)
	if r.unreadable != nil && r.Passed {
		what := fmt.Sprintf("%s %v", gateCommand, r.unreadable)
		if strings.Contains(what, ", which ") {
			what += "," // the sentence goes on after the clause
		}
		return Outcome{Result: Red, Unreported: true, What: what, Output: checks.Excerpt(r.Log.String())}
	}
	if r.unreadable != nil || r.report == nil {
		return outcome
	}
	outcome.Report, outcome.Reported = r.report, true
	failed, broken := r.report.With(testreport.Failed), slices.Clone(r.report.Broken)
	if len(failed)+len(broken) == 0 {
		return outcome
	}
	if r.Passed {
		outcome.Result, outcome.What = Red, gateCommand+" failed, by its report though not by its exit code,"
	}
	// Some runners, gotestsum among them, report in one line that a build failed, and say why only on the console.
	terse := slices.IndexFunc(broken, func(b testreport.Breakage) bool { return !strings.Contains(strings.TrimSpace(b.Output), "\n") })
	if terse >= 0 {
		broken[terse].Output += "\n" + checks.Excerpt(r.Log.String())
	}
	outcome.Output = checks.Failures(failed, broken)
	return outcome
}

// wholeLog adds what the report says to the log, since a command that writes one may print little else.
func (r remains) wholeLog() *sandbox.Log {
	switch {
	case r.unreadable != nil:
		fmt.Fprintf(r.Log, "\n[landbot: %s %v]\n", gateCommand, r.unreadable)
	case r.report != nil:
		for _, test := range r.report.With(testreport.Failed) {
			fmt.Fprintf(r.Log, "\n[landbot: the report on %s]\n%s\n", test.ID(), test.Output)
		}
		for _, breakage := range r.report.Broken {
			fmt.Fprintf(r.Log, "\n[landbot: the report on %s]\n%s\n", breakage.Group, breakage.Output)
		}
	}
	return r.Log
}
