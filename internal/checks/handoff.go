package checks

import (
	"fmt"
	"strings"
)

// handoff: the worker's own account says that this epic, on this branch, is finished.
func handoff(f Facts) []Finding {
	if !f.needsEvidence() {
		return nil
	}
	file := f.Work.Handoff
	if file.Missing {
		return []Finding{{
			Check: Handoff, Path: file.Path,
			Message: fmt.Sprintf("%s is missing at %s.", file.Path, f.SHA.Short()),
			Fix:     "Commit the handoff, and " + sayAgain,
		}}
	}
	var findings []Finding
	for _, problem := range append(mismatches(f), file.Problems...) {
		findings = append(findings, Finding{
			Check: Handoff, Path: file.Path,
			Message: fmt.Sprintf("%s: %s.", file.Path, strings.TrimSuffix(problem, ".")),
			Fix:     "Correct the handoff, commit it, and " + sayAgain,
		})
	}
	return findings
}

// mismatches is what is wrong with a handoff for this READY, however valid it is in itself.
func mismatches(f Facts) []string {
	content := f.Work.Handoff.Content
	if content == nil {
		return nil
	}
	var problems []string
	if content.Epic != "" && !content.Epic.Is(f.Epic) {
		problems = append(problems, fmt.Sprintf("it is for epic %s, not %s", shown(string(content.Epic)), f.Epic))
	}
	if content.Branch != "" && f.Pull.Branch != "" && content.Branch != f.Pull.Branch {
		problems = append(problems, fmt.Sprintf("it names the branch %s, not %s", shown(content.Branch), shown(f.Pull.Branch)))
	}
	if content.Branch != "" && !strings.HasPrefix(content.Branch, f.Policy.BranchPrefix) {
		problems = append(problems, fmt.Sprintf("its branch %s does not start with %s", shown(content.Branch), f.Policy.BranchPrefix))
	}
	if content.Status != "" && content.Status != "ready" {
		problems = append(problems, fmt.Sprintf("its status is %s, not ready", shown(content.Status)))
	}
	return problems
}
