package terms

import "landbot/internal/checks"

// Fresh reports whether a request that passed its checks may skip a gate of `when: stale`: it was
// tested on nearly this very base, and changes nothing fenced. behind counts the landings that it
// lacks, and aided is set if git could not merge it by itself.
func Fresh(facts checks.Facts, behind int, aided bool) bool {
	_, ran := checks.BelievedRun(facts)
	vouched := ran || len(facts.CI) > 0 // the request passed, so its required checks are green
	recent := behind == 0 || behind == 1 && !facts.Head.MustBeCurrent
	return vouched && recent && !aided && len(checks.Fenced(facts)) == 0
}
