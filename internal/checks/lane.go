package checks

import "fmt"

// lane: the recorded check must have run on the code that lands.
func lane(f Facts) []Finding {
	content := f.Work.Handoff.Content
	if !f.needsEvidence() || content == nil || content.Lane == nil {
		return nil
	}
	recorded := content.Lane
	var findings []Finding
	refuse := func(path, message string) {
		findings = append(findings, Finding{Check: Lane, Path: path, Message: message, Fix: recordAnew})
	}
	// A field that could not be read is empty, and is the handoff's fault.
	if recorded.Verdict != "" && recorded.Verdict != passed {
		refuse(f.Work.Handoff.Path, fmt.Sprintf("lane.verdict is %s, not passed.", shown(recorded.Verdict)))
	}
	if recorded.Head != "" && !f.Work.LaneReached {
		refuse(f.Work.Handoff.Path, fmt.Sprintf("The recorded check ran at %s, which is not in the history of %s.",
			recorded.Head.Short(), f.SHA.Short()))
	}
	for _, change := range f.Work.SinceLane {
		if !f.Policy.Layout.IsEvidence(change.Path, f.Epic) {
			refuse(change.Path, fmt.Sprintf("%s changed after the recorded check ran at %s.", shown(change.Path), recorded.Head.Short()))
		}
	}
	return advised(f, findings, handoff, run)
}
