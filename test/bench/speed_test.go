//go:build bench

package bench

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	"landbot/test/testkit"
	"landbot/test/world"
)

func timed(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

func median(rounds int, measure func() float64) float64 {
	var all []float64
	for range rounds {
		all = append(all, measure())
	}
	slices.Sort(all)
	return all[rounds/2]
}

func timeLand(b *testing.B, count int) float64 {
	b.Helper()
	w, epics := crowd(b, everyCheck, newFiles("e", count))
	w.InstallHook()
	var out world.Output
	seconds := timed(func() { out = w.Finished(landCommand(w, epics)) })
	if out.Code != 0 {
		b.Fatal(out)
	}
	awaitMain(b, w.Server, epics)
	return seconds
}

// timeShellLoop merges the epics in a checkout that has them already, checks nothing, and pushes once.
func timeShellLoop(b *testing.B, count int) float64 {
	b.Helper()
	w, epics := crowd(b, nil, newFiles("e", count))
	args := []string{"-ec", `for sha; do git merge -q --no-ff -m "Merge $sha" "$sha"; done; git push -q origin main`, "sh"}
	for _, epic := range epics {
		args = append(args, string(epic.SHA))
	}
	loop := exec.Command("sh", args...)
	loop.Dir, loop.Env = w.Work.Dir, w.Work.Command().Env
	seconds := timed(func() { testkit.Must(b, loop.Run()) })
	awaitMain(b, w.Server, epics)
	return seconds
}

// BenchmarkLand times `landbot land` against git's own merges, and against itself with five times the epics.
func BenchmarkLand(b *testing.B) {
	const few, many, rounds = 200, 1000, 3
	loop := median(rounds, func() float64 { return timeShellLoop(b, few) })
	small := median(rounds, func() float64 { return timeLand(b, few) })
	large := median(rounds, func() float64 { return timeLand(b, many) })
	largeLoop := timeShellLoop(b, many)
	each := float64(processesToLand(b, everyCheck, newFiles("e", few), 0)) / few
	report(b, map[string]float64{"loop-s": loop, "land-s": small, "land/loop": small / loop, "1000-s": large, "1000/200": large / small, "processes/epic": each})
	verdict(b, small <= loop, "%d epics land in %.2f s, %.2f times the %.2f s of a loop of git merge; at most 1 wanted", few, small, small/loop, loop)
	verdict(b, each <= 3, "%.2f git processes for each epic; at most 3 wanted", each)
	verdict(b, large <= 7.5*small, "%d epics take %.2f s, %.1f times as long, and the loop %.1f times; at most 7.5 wanted", many, large, large/small, largeLoop/loop)
}

// BenchmarkLandThroughGate counts the git processes of a queue in which every tenth epic fails the gate.
func BenchmarkLandThroughGate(b *testing.B) {
	count := func(epics int) float64 {
		changes := newFiles("e", epics)
		for i := 6; i < epics; i += 10 {
			changes[i] = testkit.Files{fmt.Sprint("src/bad-", i): "bad\n"}
		}
		return float64(processesToLand(b, world.YAML{"gate": `{command: "! ls src/bad-* 2>/dev/null", sandbox: none}`}, changes, epics/10))
	}
	small, large := count(20), count(200)
	report(b, map[string]float64{"20-processes": small, "200-processes": large, "200/20": large / small})
	verdict(b, large <= 15*small, "200 epics take %.0f git processes, %.1f times the %.0f of 20; at most 15 wanted", large, large/small, small)
}

// BenchmarkLandingBesideWaiting counts the server's git processes for one landing, with and without 30 requests that wait.
func BenchmarkLandingBesideWaiting(b *testing.B) {
	count := func(waiting int) float64 {
		m := newMeter(b, fakeGitHub(b))
		w := world.New(b, world.Options{Host: m, Settings: world.YAML{"poll": "1h"}})
		processes := newProcessCounter(b)
		running := serve(b, w, processes.variable())
		defer running.kill()
		if waiting > 0 {
			openAtFence(b, w, "fenced", waiting, waiting)
		}
		epic := openEpics(b, w, "e", newFiles("e", 1)...)[0]
		m.awaitQuiet(w, 3*time.Second)
		before := processes.count()
		w.Ready(epic)
		w.WantLanded(epic)
		m.awaitQuiet(w, 3*time.Second)
		return float64(processes.count() - before)
	}
	alone, beside := count(0), count(30)
	report(b, map[string]float64{"alone-processes": alone, "beside-processes": beside, "beside/alone": beside / alone})
	verdict(b, beside <= 1.5*alone, "%.0f git processes beside 30 waiting requests, %.2f times the %.0f beside none; at most 1.5 wanted", beside, beside/alone, alone)
}

// BenchmarkStart times `landbot --version` against `git --version`.
func BenchmarkStart(b *testing.B) {
	const rounds = 201
	start := func(program string) float64 {
		cmd := exec.Command(program, "--version")
		return timed(func() { testkit.Must(b, cmd.Run()) })
	}
	var gits []float64 // in turns with landbot, so that both meet the same machine
	own := median(rounds, func() float64 {
		gits = append(gits, start("git"))
		return start(world.Landbot(b))
	})
	git := slices.Sorted(slices.Values(gits))[rounds/2]
	report(b, map[string]float64{"landbot-ms": own * 1000, "git-ms": git * 1000, "landbot/git": own / git})
	verdict(b, own <= 8*git, "%.1f ms is %.1f times git's %.2f ms; at most 8 wanted", own*1000, own/git, git*1000)
}
