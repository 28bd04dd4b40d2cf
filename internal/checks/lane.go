package checks

import "fmt"

// lane: the recorded check must have run on the code that lands.
func lane(f Facts) []Finding {
	recorded := f.recordedLane()
	if recorded == nil {
		return nil
	}
	var findings []Finding
	refuse := func(path, message string) {
		findings = append(findings, Finding{Check: Lane, Path: path, Message: message, Fix: recordAnew})
	}
	if recorded.Verdict != passed {
		refuse(f.Work.Handoff.Path, fmt.Sprintf("lane.verdict is %s, not passed.", shown(recorded.Verdict)))
	}
	if !f.Work.LaneReached {
		refuse(f.Work.Handoff.Path, fmt.Sprintf("The recorded check ran at %s, which is not in the history of %s.",
			recorded.Head.Short(), f.SHA.Short()))
	}
	for _, change := range f.Work.SinceLane {
		if !f.Policy.Layout.IsEvidence(change.Path, f.Epic) {
			refuse(change.Path, fmt.Sprintf("%s changed after the recorded check ran at %s.", shown(change.Path), recorded.Head.Short()))
		}
	}
	return findings
}
