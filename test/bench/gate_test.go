//go:build bench

package bench

import (
	"slices"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/test/world"
)

// throughGate lands 20 epics of which the 7th and 14th fail CI. It says how many CI lengths passed
// until main held the other 18, and how many runs were begun until both bad ones were refused too.
func throughGate(b *testing.B, slots string) (lengths, runs float64) {
	b.Helper()
	w, epics := governed(b, startGitea(b), world.YAML{"gate": "{checks: [ci/test], slots: " + slots + "}"})
	ci := w.RunCI(&world.CI{Duration: ciLength, Judge: func(paths []string) forge.CheckState {
		if slices.Contains(paths, "src/e-7") || slices.Contains(paths, "src/e-14") {
			return forge.Failure
		}
		return forge.Success
	}})
	began := time.Now()
	sayReady(w, epics)
	awaitMain(b, w.Server, slices.Concat(epics[:6], epics[7:13], epics[14:]))
	lengths = time.Since(began).Seconds() / ciLength.Seconds()
	w.WantRefused(epics[6], "gate")
	w.WantRefused(epics[13], "gate")
	w.Verify()
	runs = float64(len(ci.Tested()))
	// One at a time takes a run, and a length, for each epic.
	report(b, map[string]float64{"ci-lengths": lengths, "ci-runs": runs, "lengths/one-at-a-time": lengths / epicsAtOnce, "runs/one-at-a-time": runs / epicsAtOnce})
	return lengths, runs
}

// BenchmarkGateTwentySlots times a queue with two bad epics when CI is plentiful.
func BenchmarkGateTwentySlots(b *testing.B) {
	lengths, _ := throughGate(b, "20")
	verdict(b, lengths <= 5, "%.1f CI lengths with 20 slots; at most 5 wanted", lengths)
}

func gateOneSlot(b *testing.B) {
	_, runs := throughGate(b, "1")
	verdict(b, runs <= 12, "%.0f CI runs with one slot; at most 12 wanted", runs)
}
