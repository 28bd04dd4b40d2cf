//go:build bench

package bench

import (
	"testing"
	"time"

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
