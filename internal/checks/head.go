package checks

import (
	"fmt"
	"slices"
	"strings"
)

// head: the pull request still asks for exactly this sha, and for nobody else's work.
func head(f Facts) []Finding {
	var findings []Finding
	refuse := func(message, fix string) {
		findings = append(findings, Finding{Check: Head, Message: message, Fix: fix})
	}
	if f.Pull.Closed {
		refuse("The pull request is closed.", "Reopen it or open a new one, and "+sayAgain)
	}
	if f.Pull.Draft {
		refuse("The pull request is a draft.", "Mark it ready for review, and "+sayAgain)
	}
	if !f.Pull.Closed && f.Pull.Base != f.Base && !f.After.Stacks() {
		refuse(fmt.Sprintf("The pull request targets %s, not %s.", shown(f.Pull.Base), f.Base),
			fmt.Sprintf("Retarget it to %s, and %s", f.Base, sayAgain))
	}
	switch {
	case !f.Head.Known:
		refuse(fmt.Sprintf("%s is no commit of this repository.", f.SHA), "Push the branch, and "+sayAgain)
	case f.Pull.Branch == "" && f.Head.Live == "":
		refuse("Nothing says which branch holds this work.", "Name the branch in the handoff, or with --head.")
	case f.Head.Live == "":
		refuse(fmt.Sprintf("The branch %s does not exist.", shown(f.Pull.Branch)), "Push it, and "+sayAgain)
	case f.Head.Live != f.SHA && !f.Head.OnlyMergedBase:
		refuse(fmt.Sprintf("The head is %s, not %s.", f.Head.Live.Short(), f.SHA.Short()),
			"Check the branch as it is now, and write a READY line for its head.")
	}
	if f.Head.Outdated && !f.stacked() {
		refuse(fmt.Sprintf("%s is behind %s, whose rules on the forge want a branch to be up to date.", f.SHA.Short(), f.Base),
			fmt.Sprintf("Run `git fetch origin && git merge origin/%s`, and push. %s", f.Base, recordAnew))
	}
	// Where there is a handoff, its own check says this.
	if prefix := f.Policy.BranchPrefix; f.Head.Known && !f.needsEvidence() && !strings.HasPrefix(f.Pull.Branch, prefix) {
		refuse(fmt.Sprintf("The branch %s does not start with %s.", shown(f.Pull.Branch), prefix),
			fmt.Sprintf("Push the work to a branch under %s, and open the pull request from there.", prefix))
	}
	return append(findings, beneath(f)...)
}

// beneath: work that is stacked on another's waits for that to land, and falls with it.
func beneath(f Facts) []Finding {
	var findings []Finding
	for _, number := range f.Head.Stacked {
		if number != 0 && slices.ContainsFunc(f.After.Awaited(), func(need Need) bool { return need.Pull == number }) {
			continue // after says so
		}
		other := "another epic"
		if number != 0 {
			other = fmt.Sprintf("pull request #%d", number)
		}
		findings = append(findings, Finding{
			Check: Head, Waiting: true,
			Message: fmt.Sprintf("This work contains %s, which has not landed.", other),
			Fix:     "Nothing, if that one is meant to land first. Otherwise rebase onto " + f.Base + " without its commits.",
		})
	}
	for _, closed := range abandoned(f) {
		other := fmt.Sprintf("pull request #%d", closed.Number)
		if len(closed.Epics) > 0 {
			other += fmt.Sprintf(" (%s)", closed.Epics[0])
		}
		findings = append(findings, Finding{
			Check:   Head,
			Message: fmt.Sprintf("This work contains %s, which was closed without landing.", other),
			Fix:     fmt.Sprintf("Rebase onto %s without its commits, or have it reopened to land first; then %s", f.Base, sayAgain),
		})
	}
	return findings
}

// abandoned lists the closed pull requests whose work the sha would land as its own. An epic may go
// on in a new pull request. So may the one below it, which it then waits for.
func abandoned(f Facts) []ClosedPull {
	return slices.DeleteFunc(slices.Clone(f.Head.Closed), func(closed ClosedPull) bool {
		return f.stacked() || closed.Branch == f.Pull.Branch || slices.ContainsFunc(closed.Epics, f.Epic.Is)
	})
}
