package land_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/land"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
	"landbot/internal/record/keys"
	"landbot/test/testkit"
)

// judging is a lander without a gate or a key on a repository, with a request for each of its branches.
func judging(t *testing.T, g *testkit.Git, branches ...string) (*land.Lander, land.Batch) {
	remote := func(context.Context) (git.Remote, error) { return git.Remote{URL: g.Dir}, nil }
	lander := &land.Lander{
		Repo: "acme/toy", Branch: "main", Now: time.Now, Mirror: &mirror.Mirror{Dir: filepath.Join(t.TempDir(), "mirror.git"), Remote: remote},
		Policy: &config.Repo{Evidence: config.Evidence{HandoffDir: "handoff", RunsDir: "runs"}},
	}
	testkit.Must(t, lander.Mirror.Refresh(t.Context()))
	var batch land.Batch
	for _, branch := range branches {
		batch.Requests = append(batch.Requests, land.Request{
			Key: branch, Epic: protocol.EpicID(branch), SHA: lander.Mirror.Tip(branch), By: "worker",
			Pull: land.Pull{Base: "main", Branch: branch}, Rules: []config.Rule{{Scope: scope.Scope{Paths: scope.MustSet("**")}}},
		})
	}
	return lander, batch
}

// importing runs git fast-import on a script.
func importing(t *testing.T, g *testkit.Git, script string) {
	cmd := g.Command("fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(script)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// Each commit writes its number into one of a few files, so a merge from the wrong base gives
// another tree, or a conflict.
func TestEachLandingIsGitsMergeOntoTheOneBefore(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		random, g := rand.New(rand.NewPCG(seed, 0)), testkit.NewGit(t, "--bare")
		var script strings.Builder
		var branches []string
		for n := 1; n <= 24; n++ {
			branch := fmt.Sprint("e", n)
			if n <= 4 {
				branch = "main"
			} else if random.IntN(3) > 0 {
				branches = append(branches, branch)
			}
			fmt.Fprintf(&script, "commit refs/heads/%s\nmark :%d\ncommitter w <w@example.invalid> %d +0000\ndata 0\n", branch, n, 1_700_000_000+n)
			if n > 4 {
				fmt.Fprintf(&script, "from :%d\n", 1+random.IntN(n-1))
			}
			if n > 4 && random.IntN(4) == 0 {
				fmt.Fprintf(&script, "merge :%d\n", 1+random.IntN(n-1))
			}
			fmt.Fprintf(&script, "M 100644 inline f%d\ndata 3\n%02d\n\n", random.IntN(12), n)
		}
		importing(t, g, script.String())
		lander, batch := judging(t, g, branches...)
		signer, err := keys.Signing("", t.TempDir())
		testkit.Must(t, err)
		lander.Signer = signer
		result, err := lander.Pass(t.Context(), batch)
		testkit.Must(t, err)
		landed := 0
		for _, outcome := range result.Outcomes {
			if merge := string(outcome.Merge); outcome.Verdict == checks.Landed {
				landed++
				if own := g.Run("merge-tree", "--write-tree", merge+"^1", merge+"^2"); own != string(g.ID(merge+"^{tree}")) {
					t.Errorf("seed %d: %s is not git's merge", seed, merge)
				}
			}
		}
		if landed < 3 {
			t.Errorf("seed %d lands only %d: %+v", seed, landed, result.Outcomes)
		}
	}
}

func TestWorkPastALimitIsRefusedAndHoldsUpNobody(t *testing.T) {
	t.Parallel()
	g := testkit.NewGit(t, "--bare")
	commit := func(branch, changes string) string {
		return fmt.Sprintf("commit refs/heads/%s\ncommitter w <w@example.invalid> 1700000000 +0000\ndata 0\n%s\n", branch, changes)
	}
	from := "from refs/heads/main\n"
	// Ten copies of a folder in the next, so many times over.
	multiplied := func(times int, file string) (changes string) {
		changes = "M 100644 " + file
		for range times {
			changes += "R d e\n"
			for n := range 10 {
				changes += fmt.Sprintf("C e d/%d\n", n)
			}
			changes += "D e\n"
		}
		return changes
	}
	megabytes := func(count int) string { return fmt.Sprintf("data %d\n%s\n", count<<20, strings.Repeat(" ", count<<20)) }
	handoff := `{"epic":"runs","profile":"backend","session":"s","branch":"runs","status":"ready","runs":["run-runs-1","run-runs-2","run-runs-3"]}`
	inline := func(path, content string) string {
		return fmt.Sprintf("M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	failures := `{"gates":{"results":[` + strings.Repeat(`{"id":"x","outcome":"failed"},`, checks.MaxFailures) + `{"id":"x","outcome":"unavailable"}]}}`
	importing(t, g, commit("main", "M 100644 inline README\ndata 0\n")+
		commit("failures", from+inline("handoff/failures.json", handoff)+inline("runs/run-runs-1.json", failures))+
		commit("commits", from)+strings.Repeat(commit("commits", ""), checks.MaxCommits)+
		commit("deep", from+"M 100644 inline "+strings.Repeat("d/", checks.MaxDepth+1)+"f\ndata 0\n")+
		commit("bytes", from+multiplied(4, "inline d/f\n"+megabytes(1)))+
		commit("runs", from+fmt.Sprintf("M 100644 inline handoff/runs.json\ndata %d\n%s\n", len(handoff), handoff)+
			"M 100644 inline runs/run-runs-1.json\n"+megabytes(6)+"C runs/run-runs-1.json runs/run-runs-2.json\nC runs/run-runs-1.json runs/run-runs-3.json\n")+
		commit("fine", from+"M 100644 inline f\ndata 0\n"))
	tree := "100644 blob " + string(g.ID("main:README"))
	for range 9 {
		var entries strings.Builder
		for n := range 10 {
			fmt.Fprintf(&entries, "%s\t%d\n", tree, n)
		}
		cmd := g.Command("mktree")
		cmd.Stdin = strings.NewReader(entries.String())
		out, err := cmd.Output()
		testkit.Must(t, err)
		tree = "040000 tree " + strings.TrimSpace(string(out))
	}
	g.Run("branch", "paths", g.Run("commit-tree", "-m", "a billion paths", "-p", "main", strings.Fields(tree)[2]))

	want := map[string]checks.Excess{
		"commits": checks.ManyCommits, "paths": checks.ManyPaths, "deep": checks.DeepPaths, "bytes": checks.LargeFiles, "runs": checks.LargeRuns,
		"failures": checks.ManyFailures,
	}
	lander, batch := judging(t, g, append(slices.Collect(maps.Keys(want)), "fine")...)
	result, err := lander.Pass(t.Context(), batch)
	testkit.Must(t, err)
	for key, excess := range want {
		if got := result.Outcomes[key]; got.Verdict != checks.Refused || !slices.Equal(got.Findings, []checks.Finding{excess.Finding()}) {
			t.Errorf("%s: %+v", key, got)
		}
	}
	if got := result.Outcomes["fine"]; got.Verdict != checks.Pass {
		t.Errorf("the one behind them: %+v", got)
	}
}

func TestWaitingRequestsShareTheirGitProcesses(t *testing.T) {
	g := testkit.NewGit(t)
	g.Commit("start", testkit.Files{"a": "1\n"})
	var branches []string
	for n := range 6 {
		branches = append(branches, fmt.Sprint("e", n))
		g.Run("checkout", "-q", "-b", branches[n], "main")
		g.Commit("work", testkit.Files{"fenced/" + branches[n]: "x\n"})
	}
	g.Run("checkout", "-q", "main")
	trace := filepath.Join(t.TempDir(), "trace")
	t.Setenv("GIT_TRACE", trace)
	lander, batch := judging(t, g, branches...)
	lander.Policy.Fence, lander.Policy.Guards = scope.MustSet("fenced/"), config.Guards{Undo: true, Files: true, MaxFileSize: 100}
	for _, pass := range []struct {
		name   string
		merges int
	}{{"at first", 6}, {"again", 0}, {"and again", 0}, {"on a main that has moved", 1}} {
		if pass.merges == 1 {
			g.Commit("more", testkit.Files{"a": "2\n"})
		}
		testkit.Must(t, lander.Mirror.Refresh(t.Context()))
		testkit.Must(t, os.WriteFile(trace, nil, 0o600))
		result, err := lander.Pass(t.Context(), batch)
		testkit.Must(t, err)
		traced, _ := os.ReadFile(trace)
		if strings.Count(string(traced), "built-in: git merge-tree") != pass.merges || result.Outcomes["e5"].Verdict != checks.Waiting {
			t.Errorf("%s: want %d merges, and got %+v after\n%s", pass.name, pass.merges, result.Outcomes["e5"], traced)
		}
	}
}
