package checks

import "fmt"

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
