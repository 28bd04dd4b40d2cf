package checks

import (
	"fmt"
	"slices"
)

// GateRun is what a failed or undecided run of the gate left behind.
type GateRun struct {
	What   string `json:"what"` // such as "The check ci/test failed"
	URL    string `json:"url,omitempty"`
	Output string `json:"output,omitempty"`
	// Unstarted is set when CI never began the run, which no worker can mend.
	Unstarted bool `json:"unstarted,omitempty"`
}

// GateFailed returns the epic whose merge turned a green tree red.
func GateFailed(base string, run GateRun) Finding {
	return Finding{
		Check: Gate, URL: run.URL, Output: run.Output,
		Message: fmt.Sprintf("%s on the merge with %s, which passes without this epic.", run.What, base),
		Fix:     fmt.Sprintf("Run `git fetch origin && git merge origin/%s` and fix the failure. %s", base, recordAnew),
	}
}

// GateClashed is GateFailed with the landings that the epic may clash with. If landbot had settled
// conflicts in the merge, the worker gets those instead, and the failure with the first.
func GateClashed(f Facts, run GateRun, lacked Lacked) []Finding {
	failed, nearest := GateFailed(f.Base, run), lacked.nearest(sceneOf(f, run.Output))
	var (
		conflicts []Finding
		named     []Landing
	)
	for _, path := range f.Merge.Resolved {
		conflicts, named = append(conflicts, conflict(f.Base, path, f.Merge.Clashes[path])), append(named, f.Merge.Clashes[path].With...)
	}
	if slices.ContainsFunc(nearest, func(landing Landing) bool { return !slices.Contains(named, landing) }) {
		failed.Message += mayClash(f, nearest, lacked.Count)
	}
	if len(conflicts) == 0 {
		return []Finding{failed}
	}
	first := &conflicts[0]
	first.Message += " landbot kept the lines of both sides, but that was not enough. " + failed.Message
	first.URL, first.Output = failed.URL, failed.Output
	return conflicts
}

// GateUndecided holds an epic on which the gate keeps giving no verdict.
func GateUndecided(run GateRun) Finding {
	finding := Finding{
		Check: Gate, Waiting: true, Message: run.What + ", so the gate has no verdict. That does not count against this epic.",
		Fix:   "Nothing: it can be tried again as it is. If this lasts, it needs an admin.",
		Admin: "See why the gate gives no verdict; `landbot doctor --rehearse` runs it.",
	}
	if run.Unstarted {
		finding = forAdmin(Gate, finding.Message, StartCI)
	}
	finding.URL, finding.Output = run.URL, run.Output
	return finding
}

// StartCI is an admin's task when the gate's checks do not begin.
const StartCI = "Make CI run on the branches under landbot/, or correct the names under gate.checks."

// BaseIsRed holds an epic while the branch fails its gate by itself.
func BaseIsRed(base string, run GateRun) Finding {
	return Finding{
		Check: Gate, Waiting: true, URL: run.URL, Output: run.Output,
		Message: fmt.Sprintf("%s on %s itself. That does not count against this epic.", run.What, base),
		Fix:     fmt.Sprintf("Nothing: this can land once %s is fixed, or together with the fix. If the gate itself is broken, it needs an admin.", base),
	}
}
