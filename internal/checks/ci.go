package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks/ci"
)

// required: each required check succeeded on the sha. Only a failure is the worker's to fix.
func required(f Facts) []Finding {
	var findings []Finding
	for _, result := range f.CI {
		name, at := shown(result.Name), f.SHA.Short()
		finding := Finding{Check: CI, URL: result.URL, Waiting: true, Fix: "Nothing: landbot goes on when it succeeds."}
		switch result.State {
		case ci.Success:
			continue
		case ci.Failure:
			finding.Waiting = false
			finding.Message = fmt.Sprintf("The required check %s failed on %s.", name, at)
			finding.Fix = "Fix the failure or rerun the check, and " + sayAgain
		case ci.Skipped:
			finding.Message = fmt.Sprintf("The required check %s was skipped on %s, which is not a success.", name, at)
			finding.Fix = "Have it run; landbot goes on when it succeeds."
		case ci.Errored, ci.TimedOut:
			finding.Message = fmt.Sprintf("The required check %s ended on %s without a verdict.", name, at)
			finding.Fix = "Rerun it; landbot goes on when it succeeds."
		default:
			// One wording for missing and pending, so that the reply is not edited when CI starts.
			finding.Message, finding.URL = fmt.Sprintf("The required check %s has not finished on %s.", name, at), ""
			finding.Absent = result.State == ci.Missing
		}
		if result.PassedOver() {
			finding.Message = fmt.Sprintf("The required check %s has not appeared on %s%s.", name, at, SeenInstead(result))
		}
		if result.Misnamed() {
			finding = forAdmin(CI, finding.Message, CorrectRequired)
		}
		findings = append(findings, finding)
	}
	return findings
}

// CorrectRequired is an admin's task when a required check does not appear.
const CorrectRequired = "Correct the check's name or producer under required_checks or in the branch's rules, or make CI run it on pull requests."

// longestAbsence is how long a required check may take to appear.
const longestAbsence = time.Hour

// Aged is the findings of a READY that has waited so long. A check that has not appeared by then is not going to.
func Aged(findings []Finding, waited time.Duration) []Finding {
	findings = slices.Clone(findings)
	for i, finding := range findings {
		findings[i].Absent = false
		if finding.Absent && waited >= longestAbsence {
			findings[i].Message, findings[i].Admin = finding.Message+" It has not begun within an hour.", CorrectRequired
			findings[i].Fix = "If a commit's message told CI to skip it, push one without that and write a new READY line. Otherwise this needs an admin: " + CorrectRequired
		}
	}
	return findings
}

// SeenInstead lists, as an aside in a sentence, the checks that a commit has in place of a missing one.
func SeenInstead(result ci.Result) string {
	const most = 10
	var names []string
	for _, check := range result.Seen {
		name := shown(check.Name)
		if check.Name == result.Name || check.Job == result.Name {
			name += " from " + shown(cmp.Or(check.From, "nobody"))
		}
		names = append(names, name)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	switch {
	case len(names) == 0:
		return ""
	case len(names) > most:
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return " (seen instead: " + strings.Join(names, ", ") + ")"
}
