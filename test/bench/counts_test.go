//go:build bench

package bench

import (
	"flag"
	"regexp"
	"strings"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/test/githubtest"
	"landbot/test/world"
)

// BenchmarkCounts holds the targets that are counts and no timings. They mostly wait, so the idle
// installation starts first and is read last.
func BenchmarkCounts(b *testing.B) {
	var idle idleInstallation
	if isChosen("GitHubIdle") {
		idle = startIdleInstallation(b)
	}
	b.Run("GitHubLanding", gitHubLanding)
	b.Run("GiteaIdle", giteaIdle)
	b.Run("GateOneSlot", gateOneSlot)
	b.Run("GitHubIdle", idle.measure)
}

// isChosen reports whether -bench lets a part of a benchmark run.
func isChosen(part string) bool {
	_, pattern, _ := strings.Cut(flag.Lookup("test.bench").Value.String(), "/")
	matches, err := regexp.MatchString(pattern, part)
	return matches || err != nil
}

func gitHubLanding(b *testing.B) {
	plain, gated := landingCost(b), landingCost(b, forge.Success)
	announced := landingCost(b, forge.Pending, forge.Success)
	report(b, map[string]float64{
		"calls": float64(len(plain)), "writes": float64(plain.writes()),
		"gated-calls": float64(len(gated)), "gated-writes": float64(gated.writes()),
		"announced-calls": float64(len(announced)), "gated-calls/limit": float64(len(gated)) / maxLandingCalls,
	})
	verdict(b, max(len(plain), len(gated), len(announced)) <= maxLandingCalls && max(plain.writes(), gated.writes()) <= maxLandingWrites,
		"%d calls (%d writes) without a gate, %d (%d) with one, and %d when CI first reports that it has begun; at most %d (%d) wanted",
		len(plain), plain.writes(), len(gated), gated.writes(), len(announced), maxLandingCalls, maxLandingWrites)
}

// giteaIdle counts an idle poll's requests with 5 and with 105 open pull requests, then with 3
// shas that await CI, and reads the server's memory along the way.
func giteaIdle(b *testing.B) {
	const awaitingCI = 3
	m := newMeter(b, startGitea(b))
	w := world.New(b, world.Options{Host: m})
	w.InstallHook()
	running := serve(b, w)
	m.nextPolls(w, 2)
	fresh := running.idleMemory(b)

	landing := openEpics(b, w, "first", newFiles("first", 1)...)[0]
	w.Ready(landing)
	w.WantLanded(landing)
	openAtFence(b, w, "few", 5, 2)
	few := m.steadyPoll(w, pollCalls)
	landed := running.idleMemory(b)

	openAtFence(b, w, "many", 100, 8)
	many := m.steadyPoll(w, pollCalls)
	crowded := running.idleMemory(b)

	running.kill()
	w = world.New(b, world.Options{Host: m, Policy: world.YAML{"required_checks": "[ci/test]"}})
	serve(b, w)
	epics := openEpics(b, w, "ci", newFiles("ci", awaitingCI)...)
	sayReady(w, epics)
	for _, epic := range epics {
		w.Hears(epic, "WAITING", "ci")
	}
	awaiting := m.steadyPoll(w, pollCalls+awaitingCI)
	perSHA := float64(len(awaiting)-len(few)) / awaitingCI

	report(b, map[string]float64{
		"fresh-MiB": fresh.all, "landed-MiB": landed.all, "105-open-MiB": crowded.all, "requests-per-sha": perSHA,
		"5-open-requests": float64(len(few)), "105-open-requests": float64(len(many)), "105/5-requests": float64(len(many)) / float64(len(few)),
	})
	verdict(b, max(fresh.all, landed.all, crowded.all) <= 35, "%v at first, %v after a landing, %v with 105 open; at most 35 MiB wanted", fresh, landed, crowded)
	verdict(b, len(many) <= len(few) && perSHA <= 1,
		"a poll makes %d requests (%d to the API) with 5 open, %d with 105, and %.1f more for each sha that awaits CI; a fixed few and 1 wanted",
		len(few), len(few.api()), len(many), perSHA)
}

// GitHub's limits for one installation, at their lowest.
const (
	quotaPerHour    = 5000
	pointsPerMinute = 900
)

const idleRepositories = 200

// idleInstallation is the real server, from its start, over repositories in which nothing happens.
type idleInstallation struct {
	fleet
	seconds chan spending // a reading for each second since the start
}

// spending is the calls so far. Those that are no repository's poll list the repositories.
type spending struct{ all, polls githubtest.Counts }

func (idle idleInstallation) spent() spending {
	var polls githubtest.Counts
	for _, repo := range idle.repos {
		counts := repo.Counts()
		polls.Calls += counts.Calls
		polls.Primary += counts.Primary
	}
	return spending{idle.github.Counts(), polls}
}

func startIdleInstallation(b *testing.B) idleInstallation {
	idle := idleInstallation{newFleet(b, idleRepositories, 2), make(chan spending, 3600)}
	for _, repo := range idle.repos {
		repo.Age(time.Hour)
	}
	serve(b, idle.World)
	go func() {
		ticks := time.NewTicker(time.Second)
		defer ticks.Stop()
		for range cap(idle.seconds) {
			select {
			case <-ticks.C:
				idle.seconds <- idle.spent()
			case <-b.Context().Done():
				return
			}
		}
	}()
	return idle
}

// measure waits for two rounds of polls and the start of a third. The second is the first to ask
// only for changes, so only the third can repeat a request. The rest of the hour is like the third.
func (idle idleInstallation) measure(b *testing.B) {
	const round = idleRepositories * 3 / 5 // seconds between a repository's idle polls
	const seconds = 2*round + 15
	readings := []spending{{}}
	for len(readings) <= seconds || len(idle.seconds) > 0 {
		readings = append(readings, <-idle.seconds)
	}
	busiest := 0
	for end := 60; end < len(readings); end++ {
		busiest = max(busiest, readings[end].all.Since(readings[end-60].all).Points)
	}
	for _, repo := range idle.repos {
		if repo.Counts().Calls == 0 {
			b.Fatalf("%s was never polled", repo.Name())
		}
	}
	total, rest := readings[len(readings)-1], 3600-len(readings)
	last := total.polls.Since(readings[len(readings)-11].polls)
	// Listings are too rare for ten seconds to show their rate.
	listings := total.all.Since(total.polls)
	hour := total.all.Primary + last.Primary*rest/10 + listings.Primary*rest/len(readings)
	report(b, map[string]float64{
		"start-quota": float64(total.all.Primary), "listing-quota": float64(listings.Primary),
		"idle-calls/10s": float64(last.Calls), "idle-quota/10s": float64(last.Primary),
		"first-hour/quota": float64(hour) / quotaPerHour, "points/min": float64(busiest), "points/limit": float64(busiest) / pointsPerMinute,
	})
	verdict(b, last.Calls > 0 && last.Primary == 0, "%d calls of idle polls spent %d of the primary quota; none wanted", last.Calls, last.Primary)
	verdict(b, hour <= quotaPerHour && busiest <= pointsPerMinute, "%d idle repositories spend %d of %d in their first hour, and %d of %d points in their busiest minute",
		idleRepositories, hour, quotaPerHour, busiest, pointsPerMinute)
}
