package life

import (
	"slices"

	"landbot/internal/protocol"
)

// Assigned is what an epic's briefs and grants come to, now that some may have lapsed.
type Assigned struct {
	protocol.Assignment
	Briefed bool   // a brief is in force; otherwise any grants add to the rule's scope
	InForce []Line // the briefs and grants that have not lapsed, oldest first
}

// Assign folds an epic's briefs and grants, oldest first, in the light of its landings.
func Assign(briefs []Line, landings []Landing) Assigned {
	lapsed := lapsed(briefs, landings)
	lines := make([]protocol.Line, len(briefs))
	for i, brief := range briefs {
		lines[i] = brief.Line
	}
	assignment, briefed := protocol.Assign(lines, lapsed)
	return Assigned{Assignment: assignment, Briefed: briefed, InForce: briefs[lapsed:]}
}

// lapsed counts the briefs, from the oldest, that a landing which still stands used up. A record
// names the brief that it used, which holds even when the forge's clock differs from ours. A brief
// from the command line has neither key nor date, and never lapses.
func lapsed(briefs []Line, landings []Landing) int {
	count := 0
	for _, landing := range landings {
		// Work that came back with a later landing stands or falls with that one.
		newest := landings[len(landings)-1]
		if landing.Reverted() || newest.Reverted() && newest.Brief != "" && newest.Brief == landing.Brief {
			continue
		}
		used := slices.IndexFunc(briefs, func(brief Line) bool { return brief.Key != "" && brief.Key == landing.Brief })
		if used >= 0 {
			count = max(count, used+1)
			continue
		}
		for i, brief := range briefs {
			if !brief.Said.At.IsZero() && brief.Said.At.Before(landing.Time) {
				count = max(count, i+1)
			}
		}
	}
	return count
}
