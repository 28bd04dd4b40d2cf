package oneshot

import (
	"slices"

	"landbot/internal/checks"
	"landbot/internal/life"
)

// findBranch looks for the branch of a line that is refused for a handoff which names none, and
// reports whether to judge the line again with it. The verdict stays, but the skeleton is complete.
func (r *run) findBranch(i int, outcome life.Outcome) bool {
	named := outcome.Head != "" || outcome.Handoff != nil && outcome.Handoff.Branch != ""
	if named || r.found[i] != "" || !slices.Contains(checks.Deciding(outcome.Findings), checks.Handoff) {
		return false
	}
	branches := r.lander.Mirror.Branches(func(branch string) bool { return r.lander.Mirror.Tip(branch) == r.results[i].SHA })
	if len(branches) != 1 {
		return false
	}
	r.found[i] = branches[0]
	return true
}
