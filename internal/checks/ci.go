package checks

import (
	"fmt"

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
		}
		findings = append(findings, finding)
	}
	return findings
}
