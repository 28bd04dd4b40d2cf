package checks

import (
	"fmt"
	"slices"
	"strings"
)

const ready = "ready"

// handoff: the worker's own account says that this epic, on this branch, is finished.
func handoff(f Facts) []Finding {
	if !f.needsEvidence() {
		return nil
	}
	file := f.Work.Handoff
	var findings []Finding
	if file.Missing {
		findings = append(findings, Finding{
			Check: Handoff, Path: file.Path,
			Message: fmt.Sprintf("%s is missing at %s.", file.Path, f.SHA.Short()),
			Fix:     "Commit the handoff, and " + sayAgain,
		})
	}
	for _, problem := range slices.Concat(strangeness(f), file.Problems, unreadiness(f)) {
		findings = append(findings, Finding{
			Check: Handoff, Path: file.Path,
			Message: fmt.Sprintf("%s: %s.", file.Path, strings.TrimSuffix(problem, ".")),
			Fix:     "Correct the handoff, commit it, and " + sayAgain,
		})
	}
	return advised(f, append(findings, outsidePrefix(f)...))
}

// strangeness is what shows a handoff to be for other work, however valid it is in itself.
func strangeness(f Facts) []string {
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
	return problems
}

// unreadiness is what a handoff lacks to be ready, including what it would be asked only then.
func unreadiness(f Facts) []string {
	content := f.Work.Handoff.Content
	if content == nil {
		return nil
	}
	var problems []string
	if content.Status != "" && content.Status != ready {
		problems = append(problems, fmt.Sprintf("its status is %s, not ready", shown(content.Status)))
	}
	if content.Status != ready && content.Lane == nil {
		problems = append(problems, "it has no lane, which a ready handoff needs")
	}
	if f.recordedLane() == nil && len(content.Runs) == 0 { // with a lane, the run check says this
		problems = append(problems, "it lists no run under runs")
	}
	return problems
}

// outsidePrefix judges the handoff's branch, or where it names none the one that it will have to.
func outsidePrefix(f Facts) []Finding {
	file, branch, prefix := f.Work.Handoff, f.Pull.Branch, f.Policy.BranchPrefix
	if file.Content != nil && file.Content.Branch != "" {
		branch = file.Content.Branch
	}
	if branch == "" || strings.HasPrefix(branch, prefix) {
		return nil
	}
	return []Finding{{
		Check: Handoff, Path: file.Path,
		Message: fmt.Sprintf("%s: its branch %s does not start with %s.", file.Path, shown(branch), prefix),
		Fix:     fmt.Sprintf("Push the work to a branch under %s, name that in the handoff, and %s", prefix, sayAgain),
	}}
}
