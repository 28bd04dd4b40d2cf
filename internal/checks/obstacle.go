package checks

import (
	"fmt"
	"strings"
)

// Obstacle is an error that only an admin can mend, in words that a worker may read.
type Obstacle struct{ Finding }

func (o *Obstacle) Error() string { return strings.TrimSpace(o.Message + " " + o.Output) }

// forAdmin holds a READY until an admin has done a task.
func forAdmin(check ID, message, task string) Finding {
	return Finding{
		Check: check, Waiting: true, Message: message, Admin: task,
		Fix: "Nothing: this needs an admin, and then goes on by itself. For the admin: " + task,
	}
}

// Unchecked holds a READY that landbot keeps failing to check or to push. The cause may name what
// a worker is not to see.
func Unchecked() Finding {
	finding := forAdmin(Retry, "landbot could not check or push this, for a reason on its own side.", "Run `landbot doctor`.")
	finding.Fix = "Nothing: it keeps trying. If this lasts, it needs an admin, whom `landbot doctor` tells the cause."
	return finding
}

// NoBranch is a repository that has none of the branches that the config governs.
func NoBranch(configured []string) *Obstacle {
	return &Obstacle{forAdmin(Retry,
		fmt.Sprintf("The repository has no branch %s, so nothing can land. It may have been renamed.", strings.Join(configured, " or ")),
		"Give the branch its name back, or correct branches in the config and install the hook again.")}
}

// BranchInTheWay is a branch whose name git cannot keep beside those of the candidates.
func BranchInTheWay(branch string) *Obstacle {
	return &Obstacle{forAdmin(Gate,
		fmt.Sprintf("A branch named %s keeps git from storing the gate's candidates under %[1]s/, so nothing can be tested.", branch),
		fmt.Sprintf("Rename that branch, or delete it with `git push origin --delete %s`.", branch))}
}

// CandidateDeclined is a remote that takes no candidate.
func CandidateDeclined(reason string) *Obstacle {
	finding := forAdmin(Gate, "The remote declined the gate's candidate, so nothing can be tested.",
		"Let landbot create and delete the branches under landbot/.")
	finding.Output = reason
	return &Obstacle{finding}
}

// PushDeclined holds a READY whose landing the remote would not take. Only its reason tells whose fault that is.
func PushDeclined(base, reason string) Finding {
	finding := forAdmin(Retry, fmt.Sprintf("The remote declined landbot's push of this to %s.", base),
		fmt.Sprintf("Let landbot push to %s: see to the branch's rules, and run `landbot doctor GIT_DIR` for the hook.", base))
	finding.Output = reason
	finding.Fix = "If the remote objects to something in this epic, change that and write a new READY line. Otherwise this needs an admin: " + finding.Admin
	return finding
}
