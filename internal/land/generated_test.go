package land_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/land"
	"landbot/internal/land/gate"
	"landbot/internal/land/sandbox"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
	"landbot/test/testkit"
)

func TestNoPassWaitsForTheLookIntoAGeneratedFile(t *testing.T) {
	t.Parallel()
	work, dir := testkit.NewGit(t), t.TempDir()
	work.Commit("start", testkit.Files{"gen": "old\n"})
	var batch land.Batch
	for _, epic := range []struct{ key, gen string }{{"byhand", "edited\n"}, {"made", "made\n"}, {"plain", "old\n"}} {
		work.Run("checkout", "-q", "-b", epic.key, "main")
		sha := work.Commit(epic.key, testkit.Files{epic.key: "", "gen": epic.gen})
		batch.Requests = append(batch.Requests, land.Request{
			Key: epic.key, Epic: protocol.EpicID(epic.key), SHA: sha, By: "worker", Pull: land.Pull{Base: "main", Branch: epic.key},
			Rules: []config.Rule{{Scope: scope.Scope{Paths: scope.MustSet("**")}}},
		})
	}
	work.Run("checkout", "-q", "main")
	work.Commit("conflict", testkit.Files{"gen": "main's\n"})

	box, err := sandbox.New(config.Sandbox{None: true}, nil)
	testkit.Must(t, err)
	scratch, latch, woken := filepath.Join(dir, "scratch"), filepath.Join(dir, "latch"), make(chan struct{}, 10)
	lander := &land.Lander{
		Repo: "acme/toy", Branch: "main", Now: time.Now, Wake: func() { woken <- struct{}{} },
		Shell:  func() (gate.Shell, error) { return gate.Shell{Sandbox: box, Scratch: scratch}, nil },
		Mirror: &mirror.Mirror{Dir: filepath.Join(dir, "mirror.git"), Remote: func(context.Context) (git.Remote, error) { return git.Remote{URL: work.Dir}, nil }},
		Policy: &config.Repo{
			Evidence:   config.Evidence{HandoffDir: "handoff", RunsDir: "runs"},
			Regenerate: []config.Regenerate{{Paths: scope.MustSet("gen"), Command: "until test -e " + latch + "; do sleep 0.02; done; echo made >gen"}},
		},
	}
	defer lander.Close()
	testkit.Must(t, lander.Mirror.Refresh(t.Context()))
	want := func(batch land.Batch, verdicts ...checks.Verdict) {
		t.Helper()
		result, err := lander.Pass(t.Context(), batch)
		testkit.Must(t, err)
		for i, request := range batch.Requests {
			if got := result.Outcomes[request.Key]; got.Verdict != verdicts[i] || got.Err != nil {
				t.Fatalf("%s: got %+v, want %q", request.Key, got, verdicts[i])
			}
		}
	}
	await := func(what string, holds func(checkouts int) bool) {
		t.Helper()
		for limit := time.Now().Add(time.Minute); time.Now().Before(limit); time.Sleep(5 * time.Millisecond) {
			if entries, _ := os.ReadDir(scratch); holds(len(entries)) {
				return
			}
		}
		t.Fatalf("in vain: %s", what)
	}

	want(batch, "", "", checks.Pass)
	await("both commands start", func(checkouts int) bool { return checkouts == 2 })
	want(land.Batch{})
	await("they stop when nobody waits for them", func(checkouts int) bool { return checkouts == 0 })
	want(batch, "", "", checks.Pass)
	testkit.Must(t, os.WriteFile(latch, nil, 0o600))
	await("both wake the lander", func(int) bool { return len(woken) == 2 })
	want(batch, checks.Refused, checks.Pass, checks.Pass)
	want(batch, checks.Refused, checks.Pass, checks.Pass)
}
