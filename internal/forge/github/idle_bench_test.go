//go:build bench

package github_test

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"landbot/internal/forge/github"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
)

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkIdlePolls counts what 1,000 repositories with 2,000 open pull requests cost while
// nothing happens, against the first round, which has no cache.
func BenchmarkIdlePolls(b *testing.B) {
	const repositories = 1000
	server := githubtest.New(b, githubtest.Options{SkipValidation: true})
	for _, repo := range server.NewRepos(b, repositories, githubtest.Commit{Branch: "main"}, githubtest.Commit{Branch: "work", From: "main"}) {
		for range 2 {
			repo.OpenPull(b, alice, forgetest.PullOptions{Branch: "work", Body: strings.Repeat("text ", 400)})
		}
		repo.Age(time.Hour)
	}
	before, cursor := liveHeap(), time.Now()
	client := must(github.New(server.Config(), nil))(b)
	all := must(client.Repositories(b.Context()))(b)
	round := func() githubtest.Counts {
		start := server.Counts()
		for _, repository := range all {
			poll(b, client.Repo(repository.Name), cursor)
		}
		return server.Counts().Since(start)
	}
	first, idle := round(), round()
	held, points := (liveHeap()-before)/(1<<20), float64(idle.Points)/client.IdlePoll(repositories).Minutes()
	runtime.KeepAlive(client)
	b.ReportMetric(held, "client-MiB")
	b.ReportMetric(float64(idle.Primary)/float64(first.Primary), "idle/first-quota")
	b.ReportMetric(points, "points/min")
	b.Logf("%d of the quota, %.0f points a minute, and %.0f MiB in the client", idle.Primary, points, held)
}
