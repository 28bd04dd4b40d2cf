package checks

import (
	"cmp"
	"fmt"

	"landbot/internal/git/object"
)

// inScope: every path that the work, or its merge, changes is one that this epic may change.
func inScope(f Facts) []Finding {
	policy := f.Policy
	if policy.Rule == nil && policy.Assigned == nil {
		return []Finding{{
			Check:   Scope,
			Message: fmt.Sprintf("No rule and no brief gives %s a scope.", f.Epic),
			Fix:     "Ask a coordinator for a brief, or an admin for a rule; then " + sayAgain,
		}}
	}
	var findings []Finding
	if policy.BriefBranch != "" && (policy.BriefBranch != f.Pull.Branch || f.Pull.Fork) {
		findings = append(findings, Finding{
			Check:   Scope,
			Message: fmt.Sprintf("The brief is for the branch %s of this repository, and the work is not from there.", shown(policy.BriefBranch)),
			Fix:     "Open the pull request from the brief's branch in this repository, or ask for a new brief.",
		})
	}
	reported := map[string]bool{}
	for i, change := range f.touched() {
		if reported[change.Path] || allowed(f, change) {
			continue
		}
		reported[change.Path] = true
		findings = append(findings, outOfScope(f, change, i >= len(f.Work.Changes)))
	}
	return findings
}

func allowed(f Facts, change object.Change) bool {
	policy := f.Policy
	switch {
	case policy.Layout.IsHandoff(change.Path, f.Epic) && change.NewMode.IsRegular(),
		policy.Layout.IsRun(change.Path) && change.Added() && change.NewMode.IsRegular(),
		policy.Rule != nil && policy.Rule.Allows(change.Path, change.Added()):
		return true
	}
	return policy.Assigned != nil && policy.Assigned.Allows(change.Path, change.Added()) &&
		(policy.BriefLimit.Empty() || policy.BriefLimit.Match(change.Path))
}

func outOfScope(f Facts, change object.Change, onlyByMerge bool) Finding {
	given := cmp.Or(f.Policy.Assigned, f.Policy.Rule)
	path := shown(change.Path)
	finding := Finding{
		Check: Scope, Path: change.Path,
		Message: fmt.Sprintf("%s is outside this epic's scope (%s).", path,
			cmp.Or(listed(given.Describe()), "no paths")),
		Fix: fmt.Sprintf("Undo it with `git checkout origin/%s -- %s`, or ask for a grant.", f.Base, pathspec(change.Path)),
	}
	switch {
	case given.Allows(change.Path, change.Added()):
		finding.Message = fmt.Sprintf("%s is beyond what any brief or grant may give (%s).", path, listed(f.Policy.BriefLimit.Patterns()))
	case given.Except.Match(change.Path):
		finding.Message = fmt.Sprintf("%s is excluded from this epic's scope (not %s).", path, listed(given.Except.Patterns()))
	case !change.Added() && (given.Allows(change.Path, true) || f.Policy.Layout.IsRun(change.Path)):
		finding.Message = fmt.Sprintf("%s exists already, and this epic may only add new files there.", path)
	}
	switch {
	case onlyByMerge:
		finding.Fix = fmt.Sprintf("A rename on %[1]s carries your change there. Merge origin/%[1]s and undo it, or ask for a grant.", f.Base)
	case change.Added():
		finding.Fix = fmt.Sprintf("Remove it with `git rm -- %s`, or ask for a grant.", pathspec(change.Path))
	}
	return finding
}
