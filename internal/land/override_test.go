package land_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/test/recordtest"
	"landbot/test/testkit"
)

func TestOverrideLandsAnythingThatMerges(t *testing.T) {
	work, server := testkit.NewGit(t), testkit.NewGit(t, "--bare")
	root := work.Commit("root", testkit.Files{"a": "1\n"})
	main := work.Commit("main", testkit.Files{"a": "2\n"})
	work.Run("push", "-q", server.Dir, "main")
	fromRoot := func(files testkit.Files) object.ID {
		work.Run("checkout", "-q", "--detach", string(root))
		return work.Commit("work", files)
	}
	clash, fix := fromRoot(testkit.Files{"a": "3\n"}), fromRoot(testkit.Files{"b": "1\n"})
	unrelated := object.ID(work.Run("commit-tree", "-m", "another root", "HEAD^{tree}"))
	for _, c := range []struct {
		name, branch, refusal string
		onto, sha             object.ID
		already               bool
	}{
		{name: "a conflict", branch: "main", onto: main, sha: clash, refusal: "conflicts with main"},
		{name: "another history", branch: "main", onto: main, sha: unrelated, refusal: "shares no history"},
		{name: "a commit of the branch", branch: "main", onto: main, sha: root, refusal: "already on main", already: true},
		{name: "a new branch with nothing new", branch: "next", onto: root, sha: root, refusal: "needs no override"},
		{name: "a new branch", branch: "next", onto: root, sha: fix},
		{name: "a branch that went on", branch: "main", onto: main, sha: fix},
	} {
		lander := land.Lander{
			Repo: recordtest.Repo, Branch: c.branch, Policy: &config.Repo{}, Signer: recordtest.NewKey(t), Now: time.Now,
			Mirror: mirror.OfCheckout(git.Open(work.Dir), git.Remote{URL: server.Dir}, map[string]object.ID{"refs/heads/main": main}),
		}
		merge, err := lander.Override(t.Context(), c.onto, c.sha, "the bot is down")
		if c.refusal != "" {
			refused, _ := errors.AsType[*land.OverrideRefused](err)
			if refused == nil || !strings.Contains(refused.Why, c.refusal) || refused.AlreadyLanded != c.already {
				t.Errorf("%s: got %#v", c.name, err)
			}
			continue
		}
		testkit.Must(t, err)
		if got, want := server.Run("log", "-1", "--format=%H %P", c.branch), fmt.Sprintf("%s %s %s", merge, c.onto, c.sha); got != want {
			t.Errorf("%s: the tip and its parents are %s, want %s", c.name, got, want)
		}
	}
	if a, b := server.Run("show", "main:a"), server.Run("show", "main:b"); a != "2" || b != "1" {
		t.Errorf("main lacks one side of the merge: a is %q, and b %q", a, b)
	}
}
