package hook

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/git/refname"
	"landbot/internal/record"
)

// maxShown keeps the refusal of a long push readable.
const maxShown = 10

// refusal is one thing wrong with a push, and what to do about it.
type refusal struct{ problem, fix string }

const (
	landIt = "Push your work to a branch of its own, open a pull request, and let landbot land it.\n" +
		"If landbot is down, the holder of an override key can run: landbot override --key FILE --reason TEXT SHA"
	askAdmin = "If that is really meant, an admin must do it on the server."
)

func invalidCommit(ref string, id object.ID, why error) refusal {
	r := refusal{fmt.Sprintf("%s cannot take commit %s: %v.", refname.Short(ref), id, why), landIt}
	if !errors.Is(why, record.ErrNoRecord) {
		r.fix = "If landbot made this commit, the hook's settings are out of date: an admin must run landbot hook install again.\n" + landIt
	}
	return r
}

func notContinued(ref string, u update) refusal {
	return refusal{
		fmt.Sprintf("%s cannot move to %s: that rewinds or rewrites it, since its tip %s is not on the new first-parent chain.",
			refname.Short(ref), u.next, u.old.Short()),
		"A protected branch only moves forward. To undo a landing, land its revert.\n" + landIt,
	}
}

func deleted(ref string) refusal {
	return refusal{refname.Short(ref) + " is protected, and cannot be deleted.", askAdmin}
}

func tagChanged(ref string) refusal {
	return refusal{"The tag " + refname.Short(ref) + " is protected, and cannot be moved or deleted.", "Make a new tag.\n" + askAdmin}
}

func strayTag(ref string, id object.ID) refusal {
	return refusal{
		fmt.Sprintf("The tag %s cannot point at %s, which is not on a protected branch's first-parent chain.", refname.Short(ref), id),
		"Land the work first, then tag the merge commit that landbot made.",
	}
}

func strayBranch(ref string, id object.ID) refusal {
	return refusal{
		fmt.Sprintf("%s cannot be created at %s, which is not on a protected branch's first-parent chain.", refname.Short(ref), id),
		"Start the branch at a commit that git log --first-parent shows on a protected branch, or create it with landbot override --base BRANCH.",
	}
}

func replaceRef(ref string) refusal {
	return refusal{
		fmt.Sprintf("%s is a replace ref, which can make one commit read as another.", ref),
		"Push again without refs/replace/*.",
	}
}

func cannotCheck(err error) refusal {
	return refusal{
		fmt.Sprintf("The push could not be checked: %v.", err),
		"Tell the server's admin. If the hook's settings are at fault, landbot hook install writes them again.",
	}
}

// report gives the problems, then each line of advice once.
func report(refusals []refusal, warn bool) string {
	lines := []string{"landbot: this push is refused."}
	if warn {
		lines = []string{"landbot: warning: this push would be refused, but the hook only warns."}
	}
	var advice []string
	for _, r := range refusals[:min(len(refusals), maxShown)] {
		lines = append(lines, "  "+r.problem)
		for line := range strings.SplitSeq(r.fix, "\n") {
			if !slices.Contains(advice, line) {
				advice = append(advice, line)
			}
		}
	}
	if len(refusals) > maxShown {
		lines = append(lines, "  There are more.")
	}
	return strings.Join(append(lines, advice...), "\n") + "\n"
}
