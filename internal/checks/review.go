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
	if f.Reviews.Approvals < f.Reviews.Required {
		findings = append(findings, Finding{
			Check: Review, Waiting: true,
			Message: fmt.Sprintf("%s has %d of the %d approving reviews that it needs.", f.SHA.Short(), f.Reviews.Approvals, f.Reviews.Required),
			Fix:     "Ask someone with write access to review this commit.",
		})
	}
	return findings
}
