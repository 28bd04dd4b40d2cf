//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/cli/oneshot"
	"landbot/internal/git"
	"landbot/test/testkit"
	"landbot/test/world"
)

// fixtures is a Go module whose packfiles hold the histories of some public projects.
const fixtures = "github.com/go-git/go-git-fixtures/v4@v4.3.1"

// project is a real history.
type project struct{ name, pack, tip string }

// projects are all in the module that have ten merges or more.
var projects = []project{
	{"spinnaker", "f2e0a8889a746f7600e07d2246a2e29a72f696be", "06ce06d0fc49646c4de733c45b7788aabad98a6f"},
	{"go-git", "3559b3b47e695b33b0913237a4df3357e739831c", "e8788ad9165781196e917292d6055cba1d78664e"},
	{"desk", "4ec6344877f494690fc800aceaf2ca0e86786acb", "d2313db6e7ca7bac79b819d767b2a1449abb0a5d"},
	{"rumprun-xen", "7861f2632868833a35fe5e4ab94f99638ec5129b", "3b91e44996ea6ae1276bce1cc44f38701c53ee6f"},
	{"storable", "0d3d824fb5c930e7e7e1f0f399f2976847d31fd3", "426503ae00f7d6ea45dd6b9d1a6a067767d3491d"},
}

// replay is a remote that holds a real history, and can be wound back to any point of it.
type replay struct {
	*world.World
	name    string
	commits [][]string // first-parent, oldest first and without the root: each with its parents
}

// replays come from the clones in the folder $LANDBOT_BENCH_HISTORIES, or else from the module.
func replays(b *testing.B) (all []replay) {
	b.Helper()
	add := func(name string, fill func(remote *testkit.Git) (tip string)) {
		w := world.New(b, world.Options{Policy: world.YAML{"rules": `[{epic: "*", paths: ["**"], evidence_required: false}]`, "fence": "", "guards": "true"}})
		r := replay{World: w, name: name}
		for line := range strings.Lines(w.Server.Run("rev-list", "--first-parent", "--parents", "--reverse", "--min-parents=1", fill(w.Server))) {
			r.commits = append(r.commits, strings.Fields(line))
		}
		all = append(all, r)
	}
	if folder := os.Getenv("LANDBOT_BENCH_HISTORIES"); folder != "" {
		clones, err := os.ReadDir(folder)
		testkit.Must(b, err)
		for _, clone := range clones {
			add(clone.Name(), func(remote *testkit.Git) string {
				remote.Run("fetch", "-q", "--no-tags", filepath.Join(folder, clone.Name()), "HEAD")
				return "FETCH_HEAD"
			})
		}
		return all
	}
	download := exec.Command("go", "mod", "download", "-json", fixtures)
	download.Dir = b.TempDir() // outside this module, whose go.sum would gain a line
	out, err := download.Output()
	if err != nil {
		b.Fatalf("go mod download: %v\n%s", err, out)
	}
	var module struct{ Dir string }
	testkit.Must(b, json.Unmarshal(out, &module))
	for _, p := range projects {
		add(p.name, func(remote *testkit.Git) string {
			pack, err := os.Open(filepath.Join(module.Dir, "data", "pack-"+p.pack+".pack"))
			testkit.Must(b, err)
			defer func() { _ = pack.Close() }()
			index := remote.Command("index-pack", "--stdin")
			index.Stdin = pack
			testkit.Must(b, index.Run())
			return p.tip
		})
	}
	return all
}

// offer winds main back to just before a commit, and gives the READY line for that commit. Its merge
// is then the tree that the project really had, also where someone resolved a conflict by hand.
func (r replay) offer(commit []string) string {
	r.Server.Run("update-ref", "refs/heads/main", commit[1])
	r.Server.Run("update-ref", "refs/heads/work", commit[0])
	return fmt.Sprintf("EPIC real-1 READY %s pending", commit[0])
}

func (r replay) merges() [][]string {
	return slices.DeleteFunc(slices.Clone(r.commits), func(commit []string) bool { return len(commit) == 2 })
}

// BenchmarkGuardsFalseAlarms checks each first-parent commit of real projects, and logs those that a guard stops.
func BenchmarkGuardsFalseAlarms(b *testing.B) {
	figures := map[string]float64{}
	for _, r := range replays(b) {
		cfg := r.Config()
		for _, commit := range r.commits {
			kind := "direct"
			if len(commit) > 2 {
				kind = "merges"
			}
			result := oneshot.Run(b.Context(), oneshot.Job{
				Config: cfg, Policy: &cfg.Repos[0], Repo: r.Name, Base: "main", Remote: git.ParseRemote(r.Remote),
				Lines: []string{r.offer(commit)}, Heads: []string{"work"}, Progress: io.Discard,
			})[0]
			testkit.Must(b, result.Err)
			stops := slices.DeleteFunc(result.Findings, func(f checks.Finding) bool { return f.Check != checks.Undo && f.Check != checks.Files })
			figures[kind]++
			if len(stops) > 0 {
				figures[kind+"-stopped"]++
				// Not b.Logf, which keeps only ten lines without -v.
				fmt.Printf("%s, %s: %s\n\t%s (1 of %d)\n", r.name, kind, r.Server.Run("log", "-1", "--format=%h %s", commit[0]), stops[0].Message, len(stops))
			}
		}
	}
	report(b, figures)
	share := 100 * figures["merges-stopped"] / figures["merges"]
	verdict(b, share <= 3, "the guards stop %.0f of %.0f merges, %.1f%%; at most 3%% wanted", figures["merges-stopped"], figures["merges"], share)
}

// checkCost is what some calls of `landbot check` took in all.
type checkCost struct {
	calls, gits int
	wall, cpu   time.Duration
}

// sideBySide checks the same lines with the guards off and on.
type sideBySide struct {
	off, on checkCost
	last    []string // the arguments for which the mirror is warm and the processes are counted
	gits    [2]int
}

// check runs the real program with a warm mirror. The two sides take turns at going first.
func (s *sideBySide) check(b *testing.B, w *world.World, args ...string) {
	b.Helper()
	run := func(guards string, env ...string) (time.Duration, *os.ProcessState) {
		w.Configure(world.YAML{"guards": guards})
		cmd := w.Command(append([]string{"check", "--remote", w.Remote}, args...)...)
		cmd.Env = append(cmd.Env, env...)
		began := time.Now()
		if out := w.Finished(cmd); out.Code > 1 {
			b.Fatalf("landbot check exited %d:\n%s%s", out.Code, out.Stdout, out.Stderr)
		}
		return time.Since(began), cmd.ProcessState
	}
	fresh := !slices.Equal(args, s.last)
	if fresh {
		run("false")
	}
	s.last = args
	sides, costs := []string{"false", "true"}, []*checkCost{&s.off, &s.on}
	for _, side := range [][]int{{0, 1}, {1, 0}}[s.on.calls%2] {
		wall, state := run(sides[side])
		if fresh {
			processes := newProcessCounter(b)
			run(sides[side], processes.variable())
			s.gits[side] = processes.count()
		}
		cost := costs[side]
		cost.calls, cost.gits = cost.calls+1, cost.gits+s.gits[side]
		cost.wall, cost.cpu = cost.wall+wall, cost.cpu+state.UserTime()+state.SystemTime()
	}
}

func (s *sideBySide) report(b *testing.B) {
	b.Helper()
	figures := map[string]float64{"checks": float64(s.on.calls)}
	for side, cost := range map[string]checkCost{"off": s.off, "on": s.on} {
		calls := float64(cost.calls)
		figures[side+"-ms"], figures[side+"-cpu-ms"] = 1000*cost.wall.Seconds()/calls, 1000*cost.cpu.Seconds()/calls
		figures[side+"-gits"] = float64(cost.gits) / calls
	}
	report(b, figures)
	added := func(unit string) float64 { return 100 * (figures["on-"+unit]/figures["off-"+unit] - 1) }
	verdict(b, added("ms") <= 10, "the guards add %.1f%% to the time of a check, and %.1f%% to its CPU time; at most 10%% wanted", added("ms"), added("cpu-ms"))
}

// BenchmarkGuardsCost times the check of every fifth real merge.
func BenchmarkGuardsCost(b *testing.B) {
	var costs sideBySide
	for _, r := range replays(b) {
		for five := range slices.Chunk(r.merges(), 5) {
			costs.check(b, r.World, "--head", "work", r.offer(five[0]))
		}
	}
	costs.report(b)
}

// BenchmarkGuardsCostLarge times the check of 5,000 changed files among 100,000, after 50 recent landings.
func BenchmarkGuardsCostLarge(b *testing.B) {
	const files, changed, landings, rounds = 100_000, 5_000, 50, 30
	w := world.New(b, world.Options{})
	all, changes := testkit.Files{}, testkit.Files{}
	for n := range files {
		path, content := sourceFile(n)
		all[path] = content
		if n%(files/changed) == 0 {
			changes[path] = content + fmt.Sprintf("\nfunc count%d(items []int) int {\n\treturn len(items)\n}\n", n)
		}
	}
	tip := importCommits(b, w.Server, commit{"main", string(w.Main()), all})[0]
	for n := range landings {
		path, content := sourceFile(n * (files / landings))
		note := fmt.Sprintf("// Landing %d wrote this.\n", n)
		tip, changes[path] = importCommits(b, w.Server, commit{"main", string(tip), testkit.Files{path: note + content}})[0], note+changes[path]
	}
	epic := importEpics(b, w.Server, "big", changes)[0]
	var costs sideBySide
	for range rounds {
		costs.check(b, w, epic.Line())
	}
	costs.report(b)
}
