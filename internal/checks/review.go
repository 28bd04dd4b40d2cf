package checks

import "fmt"

// review: landbot's push bypasses the forge's review rules, so it keeps them itself.
func review(f Facts) []Finding {
	var findings []Finding
	if objectors := f.Reviews.Objectors; len(objectors) > 0 {
		findings = append(findings, Finding{
			Check: Review, Waiting: true,
			Message: fmt.Sprintf("A request for changes by %s stands.", listed(objectors)),
			Fix:     "Make the changes and write a new READY line, or have the review approved or dismissed.",
		})
	}
	lack := func(has, needs int, kind, whom string) {
		message := fmt.Sprintf("%s has %d of the %d %s that it needs.", f.SHA.Short(), has, needs, kind)
		if discounted := f.Reviews.Discounted; len(discounted) > 0 {
			message += fmt.Sprintf(" The approval by %s does not count: an App must be under the rule's approvers, "+
				"and whoever asked Copilot for a pull request cannot approve it.", listed(discounted))
		}
		findings = append(findings, Finding{Check: Review, Waiting: true, Message: message, Fix: "Ask " + whom + " to review this commit."})
	}
	switch {
	case len(f.Policy.Approvers) > 0 && f.Reviews.ByApprovers < f.Policy.Approvals:
		lack(f.Reviews.ByApprovers, f.Policy.Approvals, "approvals by its rule's approvers", "one of them ("+listed(f.Policy.Approvers)+")")
	case f.Reviews.Approvals < f.Reviews.Required:
		lack(f.Reviews.Approvals, f.Reviews.Required, "approving reviews", "someone with write access")
	}
	return findings
}
