//go:build bench

package bench

import (
	"slices"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/test/forgetest"
	"landbot/test/testkit"
	"landbot/test/world"
)

const (
	epicsAtOnce = 20
	ciLength    = 5 * time.Second
	// giteaSettles is longer than Gitea's queues take to finish with new pull requests.
	giteaSettles = 3 * time.Second
)

// governed is a repository behind the real hook and the real server, with 20 open pull requests.
func governed(b *testing.B, host forgetest.Host, policy world.YAML) (*world.World, []*world.Epic) {
	b.Helper()
	w := world.New(b, world.Options{Host: host, Policy: policy, Settings: defaultPoll})
	w.InstallHook()
	serve(b, w)
	epics := openEpics(b, w, "e", newFiles("e", epicsAtOnce)...)
	time.Sleep(giteaSettles)
	return w, epics
}

func sayReady(w *world.World, epics []*world.Epic) {
	for _, epic := range epics {
		w.Ready(epic)
	}
}

// BenchmarkTwentyReady times 20 landings on Gitea against 20 merges through its own API.
func BenchmarkTwentyReady(b *testing.B) {
	gitea := startGitea(b)
	plain := world.New(b, world.Options{Host: gitea, NoWebhooks: true})
	pulls := openEpics(b, plain, "e", newFiles("e", epicsAtOnce)...)
	time.Sleep(giteaSettles)
	began := time.Now()
	for _, epic := range pulls {
		testkit.Must(b, plain.PressMerge(b, world.Alice, epic.Number))
	}
	awaitMain(b, plain.Server, pulls)
	api := time.Since(began).Seconds()

	w, epics := governed(b, gitea, nil)
	began = time.Now()
	sayReady(w, epics)
	comments := time.Since(began).Seconds()
	awaitMain(b, w.Server, epics)
	landbot := time.Since(began).Seconds()
	w.Verify()

	report(b, map[string]float64{"api-s": api, "landbot-s": landbot, "comments-s": comments, "api/landbot": api / landbot})
	verdict(b, api >= 6*landbot, "%.1f s against %.1f s through the API is %.1f times faster; at least 6 wanted", landbot, api, api/landbot)
}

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
	verdict(b, lengths <= 8, "%.1f CI lengths with 20 slots; at most 8 wanted", lengths)
}

func gateOneSlot(b *testing.B) {
	_, runs := throughGate(b, "1")
	verdict(b, runs <= 12, "%.0f CI runs with one slot; at most 12 wanted", runs)
}
