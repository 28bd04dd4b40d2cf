package checks

import (
	"fmt"

	"landbot/internal/git/object"
)

// BrokeBase returns a landed epic on which the branch's own CI failed.
func BrokeBase(base string, run GateRun) Finding {
	return Finding{
		Check: CI, URL: run.URL, Output: run.Output,
		Message: fmt.Sprintf("%s on %s after this landing.", run.What, base),
		Fix:     mendReverted,
	}
}

const mendReverted = "Commit a fix on the same branch; the reverted work comes back with it. " +
	"Run the check again, record it, open a new pull request from that branch, and write a new READY line there."

// RevertedByHand returns a landed epic whose work someone else took off the branch.
func RevertedByHand(base string, revert object.ID) Finding {
	return Finding{
		Check:   Merge,
		Message: fmt.Sprintf("Commit %s took this work off %s. Its message may say why.", revert.Short(), base),
		Fix:     mendReverted,
	}
}

// Dropped returns a landed epic that a rewrite of the branch left out.
func Dropped(base string, tip object.ID) Finding {
	return Finding{
		Check:   Merge,
		Message: fmt.Sprintf("%s was rewritten to %s, which lacks this landing.", base, tip.Short()),
		Fix:     "Ask an owner why. To land it again, open a new pull request from the same branch, and write a new READY line there.",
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
