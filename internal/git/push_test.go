package git

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/test/testkit"
)

func TestSwapTellsALostRaceFromARefusal(t *testing.T) {
	server, work := testkit.NewGit(t, "--bare"), testkit.NewGit(t)
	first, second, third := work.Commit("1", nil), work.Commit("2", nil), work.Commit("3", nil)
	work.Run("push", "-q", server.Dir, string(second)+":refs/heads/main")
	repo, remote := Open(work.Dir), Remote{URL: server.Dir}
	if err := repo.Swap(t.Context(), remote, "refs/heads/main", first, third); !errors.Is(err, ErrMoved) {
		t.Errorf("a swap from the wrong commit gave %v", err)
	}
	testkit.Must(t, os.WriteFile(filepath.Join(server.Dir, "hooks", "pre-receive"), []byte("#!/bin/sh\necho not today\nexit 1\n"), 0o755))
	rejected, is := errors.AsType[*RejectedError](repo.Swap(t.Context(), remote, "refs/heads/main", second, third))
	if !is || !strings.Contains(rejected.Reason, "not today") || server.ID("main") != second {
		t.Errorf("a declined swap gave %v", rejected)
	}
}

func TestWhatAFailedPushMeans(t *testing.T) {
	const moved, declined, other = "a lost race", "a refusal", "another error"
	for _, row := range []struct{ summary, stderr, want string }{
		{"[rejected] (stale info)", "", moved},
		{"[remote rejected] (failed to update ref)", "remote: error: cannot lock ref 'refs/heads/main': is at 1 but expected 2", moved},
		{"[remote rejected] (cannot lock ref 'refs/heads/main': is at 1 but expected 2)", "", moved},
		{"[remote rejected] (incorrect old value provided)", "", moved},
		{"[remote rejected] (pre-receive hook declined)", "remote: not today", declined},
		{"[remote rejected] (push declined due to repository rule violations)", "remote: error: GH013", declined},
		{"[remote rejected] (failure)", "remote: fatal error in commit_refs", other},
		{"[remote rejected] (Internal Server Error)", "", other},
		{"[remote rejected] (pre-receive hook declined)", "remote: Gitea: Internal Server Error", other},
		{"[remote failure] (remote failed to report status)", "", other},
	} {
		err := pushFailure("!\t1:refs/heads/main\t"+row.summary+"\nDone\n", &Error{Command: "push", ExitCode: 1, Stderr: row.stderr})
		got := other
		if rejected, is := errors.AsType[*RejectedError](err); is && !rejected.Passing {
			got = declined
		} else if errors.Is(err, ErrMoved) {
			got = moved
		}
		if err == nil || got != row.want {
			t.Errorf("%s is taken for %s (%v), want %s", row.summary, got, err, row.want)
		}
	}
}

// The ref moves after the server has told the client where it is, so the server's own words are the only sign.
func TestRaceLostOnTheServerIsNoRefusal(t *testing.T) {
	server, work := testkit.NewGit(t, "--bare"), testkit.NewGit(t)
	first, second, third := work.Commit("1", nil), work.Commit("2", nil), work.Commit("3", nil)
	work.Run("push", "-q", server.Dir, string(first)+":refs/heads/main", string(second)+":refs/heads/other")
	hook := "#!/bin/sh\nunset GIT_QUARANTINE_PATH\ngit update-ref refs/heads/main " + string(second) + "\n"
	testkit.Must(t, os.WriteFile(filepath.Join(server.Dir, "hooks", "pre-receive"), []byte(hook), 0o755))
	if err := Open(work.Dir).Swap(t.Context(), Remote{URL: server.Dir}, "refs/heads/main", first, third); !errors.Is(err, ErrMoved) {
		t.Errorf("got %v", err)
	}
}
