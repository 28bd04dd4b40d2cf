//go:build bench

package bench

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

// fleet is many repositories on the GitHub fake under one config entry. All hold the same epics,
// each with an open pull request.
type fleet struct {
	*world.World
	github *githubtest.Server
	repos  []*githubtest.Repo
	epics  []*world.Epic
}

func newFleet(b *testing.B, repositories, epicsEach int) fleet {
	b.Helper()
	f := fleet{github: fakeGitHub(b)}
	f.World = world.New(b, world.Options{Host: f.github, Settings: defaultPoll, Policy: world.YAML{"name": forgetest.Org + "/*"}, NoWebhooks: true})
	f.epics, f.repos = pushEpics(b, f.World, "e", newFiles("e", epicsEach)...), []*githubtest.Repo{fakeRepo(f.World)}
	f.Server.Run("gc", "--quiet")
	refs, err := os.ReadFile(filepath.Join(f.Server.Dir, "packed-refs"))
	testkit.Must(b, err)
	for len(f.repos) < repositories {
		repo := f.github.NewRepoOf(b, forgetest.Org, forgetest.RepoOptions{})
		testkit.Must(b, os.CopyFS(filepath.Join(repo.GitDir(), "objects/pack"), os.DirFS(filepath.Join(f.Server.Dir, "objects/pack"))))
		testkit.Must(b, os.WriteFile(filepath.Join(repo.GitDir(), "packed-refs"), refs, 0o600))
		repo.Sync(b, world.Alice)
		f.repos = append(f.repos, repo)
	}
	for _, repo := range f.repos {
		for _, epic := range f.epics {
			epic.Number, _ = repo.OpenPull(b, world.Alice, forgetest.PullOptions{Branch: epic.Branch, Title: epic.ID + ": work"})
		}
	}
	f.github.SendWebhooks(f.WebhookURL())
	return f
}

// effort is what it took to land a fleet's epics.
type effort struct{ seconds, peakMiB float64 }

// landFleet starts a server with no mirrors, says READY everywhere at once, and waits until every
// main holds its epics. It does not wait for the replies, which GitHub limits to 500 an hour.
func landFleet(b *testing.B, repositories, epicsEach int) effort {
	b.Helper()
	f := newFleet(b, repositories, epicsEach)
	running := serve(b, f.World)
	began := time.Now()
	for _, repo := range f.repos {
		for _, epic := range f.epics {
			repo.Comment(b, world.Alice, epic.Number, epic.Line())
		}
	}
	for _, repo := range f.repos {
		awaitMain(b, testkit.GitAt(b, repo.GitDir()), f.epics)
	}
	spent := effort{time.Since(began).Seconds(), running.memory(b, "VmHWM")}
	f.Verify()
	testkit.Must(b, running.cmd.Process.Signal(os.Interrupt))
	_ = running.cmd.Wait() // or its last work would be timed with the next fleet's
	return spent
}

// mostGrowth is how many times the cost ten times the work may have.
const mostGrowth = 11

func reportGrowth(b *testing.B, small, large effort) {
	b.Helper()
	const mostMiB = 300
	slower, larger := large.seconds/small.seconds, large.peakMiB/small.peakMiB
	report(b, map[string]float64{
		"small-s": small.seconds, "large-s": large.seconds, "large/small-s": slower,
		"small-MiB": small.peakMiB, "large-MiB": large.peakMiB, "large/small-MiB": larger,
	})
	verdict(b, slower <= mostGrowth && larger <= 10 && large.peakMiB < mostMiB, "%.1f s to %.1f s: %.1f times, and %.0f to %.0f MiB; at most %d times, and under %d MiB, wanted",
		small.seconds, large.seconds, slower, small.peakMiB, large.peakMiB, mostGrowth, mostMiB)
}

// BenchmarkScaleRepositories lands 200 READY lines in 100 repositories, and 2,000 in 1,000.
func BenchmarkScaleRepositories(b *testing.B) {
	reportGrowth(b, landFleet(b, 100, 2), landFleet(b, 1000, 2))
}

// BenchmarkScaleQueue lands 20 READY lines in one repository, and 200.
func BenchmarkScaleQueue(b *testing.B) {
	reportGrowth(b, landFleet(b, 1, 20), landFleet(b, 1, 200))
}
