package checks

import "fmt"

// GateRun is what a failed or undecided run of the gate left behind.
type GateRun struct {
	What   string // such as "The check ci/test failed"
	URL    string
	Output string
}

// GateFailed returns the epic whose merge turned a green tree red.
func GateFailed(base string, run GateRun) Finding {
	return Finding{
		Check: Gate, URL: run.URL, Output: run.Output,
		Message: fmt.Sprintf("%s on the merge with %s, which passes without this epic.", run.What, base),
		Fix:     fmt.Sprintf("Run `git fetch origin && git merge origin/%s` and fix the failure. %s", base, recordAnew),
	}
}

// GateUndecided holds an epic on which the gate keeps giving no verdict.
func GateUndecided(run GateRun) Finding {
	return Finding{
		Check: Gate, Waiting: true, URL: run.URL, Output: run.Output,
		Message: run.What + ", so the gate has no verdict. That does not count against this epic.",
		Fix:     "Nothing, unless this work makes the tests hang; it can be tried again as it is.",
	}
}

// BaseIsRed holds an epic while the branch fails its gate by itself.
func BaseIsRed(base string, run GateRun) Finding {
	return Finding{
		Check: Gate, Waiting: true, URL: run.URL, Output: run.Output,
		Message: fmt.Sprintf("%s on %s itself. That does not count against this epic.", run.What, base),
		Fix:     fmt.Sprintf("Nothing: this can land once %s is fixed, or together with the fix.", base),
	}
}

// BrokeBase returns a landed epic on which the branch's own CI failed.
func BrokeBase(base string, run GateRun) Finding {
	return Finding{
		Check: CI, URL: run.URL, Output: run.Output,
		Message: fmt.Sprintf("%s on %s after this landing.", run.What, base),
		Fix:     "Commit a fix on the same branch; the reverted work comes back with it. " + recordAnew,
	}
}

// Unchecked holds a READY that landbot keeps failing to check or to push.
func Unchecked() Finding {
	return Finding{
		Check: Retry, Waiting: true,
		Message: "landbot could not check or push this, for a reason on its own side.",
		Fix:     "Nothing: it keeps trying, and its log tells an admin the cause.",
	}
}

// Stopped holds a READY for an epic that was returned too often.
func Stopped(returns int) Finding {
	return Finding{
		Check: Desk, Waiting: true,
		Message: fmt.Sprintf("This epic was returned %d times in a row, and has stopped.", returns),
		Fix:     "Wait for a coordinator or owner to write READY, or to brief it again.",
	}
}
