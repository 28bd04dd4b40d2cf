package bench

import (
	"fmt"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/test/githubtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

// The targets that are counts.
const (
	maxLandingCalls  = 17
	maxLandingWrites = 4
	pollCalls        = 3 // comments, issues and pull requests
)

func fakeGitHub(tb testing.TB) *githubtest.Server {
	return githubtest.New(tb, githubtest.Options{SkipValidation: true})
}

func fakeRepo(w *world.World) *githubtest.Repo { return w.HostedRepo.(*githubtest.Repo) }

// landingCost lists the API calls to GitHub from a READY comment until all is quiet again. With
// reports there is a gate, whose CI gives them more than a second apart.
func landingCost(tb testing.TB, reports ...forge.CheckState) requests {
	tb.Helper()
	m := newMeter(tb, fakeGitHub(tb))
	w := world.New(tb, world.Options{Host: m, Settings: world.YAML{"poll": "1h"}})
	if len(reports) > 0 {
		w.Configure(world.YAML{"gate": "{checks: [ci/test]}"})
	}
	epic := pushEpics(tb, w, "cost", newFiles("cost", 1)...)[0]
	w.Serve()
	w.Until("the first fetch", func() bool { return len(m.since(0).having("git-upload-pack")) > 0 })
	w.Open(epic)
	m.awaitQuiet(w, time.Second)
	before := m.count()
	w.Ready(epic)
	for _, state := range reports {
		w.Hears(epic, "QUEUED")
		m.awaitQuiet(w, 1100*time.Millisecond)
		candidate := w.Server.ID(w.Server.Run("for-each-ref", "--format=%(refname)", "refs/heads/landbot"))
		w.SetCheck(tb, world.Bob, candidate, "ci/test", state)
	}
	w.WantLanded(epic)
	m.awaitQuiet(w, 1500*time.Millisecond)
	return m.since(before).api()
}

func TestALandingMakesFewCallsToGitHub(t *testing.T) {
	t.Parallel()
	// With a gate the count depends on how long CI takes, so that case is the benchmark's.
	if calls := landingCost(t); len(calls) > maxLandingCalls || calls.writes() > maxLandingWrites {
		t.Errorf("%d calls, %d of them writes:\n%s", len(calls), calls.writes(), calls)
	}
}

// openAtFence opens pull requests, and has some of them say READY and wait at the fence.
func openAtFence(tb testing.TB, w *world.World, prefix string, count, waiting int) {
	tb.Helper()
	changes := newFiles(prefix, count)
	for i := range waiting {
		changes[i] = testkit.Files{"check.sh": fmt.Sprintf("echo %s %d\n", prefix, i)}
	}
	epics := openEpics(tb, w, prefix, changes...)[:waiting]
	for _, epic := range epics {
		w.Ready(epic)
	}
	for _, epic := range epics {
		w.Hears(epic, "WAITING", "fence")
	}
}

func TestAnIdlePollCostsTheSameHoweverManyPullRequestsAreOpen(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]int{"few": 5, "many": 120} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMeter(t, fakeGitHub(t))
			w := world.New(t, world.Options{Host: m})
			w.Serve()
			openAtFence(t, w, name, open, 3)
			if poll := m.steadyPoll(w, pollCalls); len(poll.api()) != pollCalls {
				t.Errorf("want %d API calls in a poll, got:\n%s", pollCalls, poll)
			}
			w.Until("a poll that spends no primary quota", func() bool {
				before := fakeRepo(w).Counts()
				m.nextPolls(w, 1)
				return fakeRepo(w).Counts().Since(before).Primary == 0
			})
		})
	}
}

func TestAPollAsksAgainOnlyAboutTheShasThatAwaitCI(t *testing.T) {
	t.Parallel()
	const waiting, callsPerSHA = 2, 2 // GitHub keeps check runs and statuses apart
	m := newMeter(t, fakeGitHub(t))
	w := world.New(t, world.Options{Host: m, Policy: world.YAML{"required_checks": "[ci/test]"}})
	w.Serve()
	for _, epic := range openEpics(t, w, "ci", newFiles("ci", 10)...)[:waiting] {
		w.Ready(epic)
		w.Hears(epic, "WAITING", "ci")
	}
	want := pollCalls + waiting*callsPerSHA
	if poll := m.steadyPoll(w, want); len(poll.api()) != want {
		t.Errorf("want %d API calls in a poll, got:\n%s", want, poll)
	}
}
