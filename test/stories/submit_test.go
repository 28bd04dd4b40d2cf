package stories

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"landbot/internal/cli/submit"
	"landbot/test/testkit"
	"landbot/test/world"
)

func submitted(t *testing.T, w *world.World, code int, args ...string) (summary submit.Summary) {
	t.Helper()
	out := w.Submit(code, append(args, "--json", "--", "sh", "check.sh")...)
	testkit.Must(t, json.Unmarshal([]byte(out.Stdout), &summary))
	return summary
}

func TestSubmitIsTheOnlyCommandFromRefusalToLanding(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		// Git has no credentials of its own here, so the push needs the token.
		origin, err := url.Parse(w.Remote)
		testkit.Must(t, err)
		origin.User = nil
		w.Work.Run("remote", "set-url", "origin", origin.String())
		w.Serve()
		w.Start("claude/wc-3")
		w.Work.Commit("Count words", files{"src/words": "x", "vault/key": "x"})
		refused := submitted(t, w, 1, "wc-3")
		if len(refused.Findings) != 1 || refused.Findings[0].Check != "scope" || w.Pull(t, 1).Title != "wc-3: Count words" {
			t.Fatalf("got %+v on %+v", refused, w.Pull(t, 1))
		}

		w.Work.Commit("Stay in scope", files{"vault/key": testkit.Deleted})
		landed := submitted(t, w, 0, "wc-3")
		if landed.URL != refused.URL || *landed.Merge != w.Main() || landed.SHA != w.Work.ID("HEAD") {
			t.Fatalf("got %+v after %+v", landed, refused)
		}
		again := w.Submit(0, "wc-3", "--", "false")
		w.WantWords(again.Stdout, "EPIC wc-3 LANDED "+string(landed.SHA))
		if said := again.Stdout + again.Stderr + w.Work.Run("config", "--list"); strings.Contains(said, w.Token(world.Alice)) {
			t.Errorf("the token shows in:\n%s", said)
		}
	})
}

func TestSubmitFromAFork(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		w.Work.Run("remote", "set-url", "origin", w.Fork(t, world.Alice))
		w.Serve()
		w.Start("claude/wc-3")
		w.Work.Commit("work", files{"src/words": "x"})
		submitted(t, w, 0, "wc-3")
		if !w.Has("src/words") || w.Server.Run("branch", "--list", "claude/*") != "" {
			t.Error("the work did not land from the fork")
		}
	})
}

func TestSubmitLearnsOtherFoldersFromOneRefusal(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"evidence": "{handoff_dir: ops/notes, runs_dir: ops/logs, results: [unit]}"}))
	w.Serve()
	w.Start("claude/wc-3")
	w.Work.Commit("work", files{"src/words": "x"})
	w.WantWords(strings.Join(submitted(t, w, 1, "wc-3").Hints, " "), "--result unit")
	submitted(t, w, 0, "wc-3", "--result", "unit")
	if !w.Has("ops/notes/wc-3.json") || w.Has("handoff/wc-3.json") || len(w.Replies(1)) != 3 {
		t.Errorf("after %d replies main has %q", len(w.Replies(1)), w.Files(w.Main()))
	}
}

func TestSubmitKeepsItsPlaceWhileItWaitsForAnother(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	first := w.Open(w.Epic("wc-1", nil))
	w.Start("claude/wc-2")
	w.Work.Commit("work", files{"src/words": "x"})
	said := submitted(t, w, 0, "wc-2", "--after", "wc-1", "--no-wait")
	second := &world.Epic{ID: "wc-2", SHA: said.SHA, Number: 2}
	w.Hears(second, "WAITING", "after")
	w.Submit(4, "wc-2", "--after", "wc-1", "--timeout=1s", "--", "false")
	w.Ready(first)
	w.WantLanded(second)
	if comments := w.Comments(t, 2); len(comments) > 3 || said.Stage != submit.Said {
		t.Errorf("at %s it left %+v", said.Stage, comments)
	}
}

func TestSubmitNamesATokenThatIsMissingOrWrong(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		w.Start("claude/wc-3")
		w.Work.Commit("work", files{"src/words": "x"})
		for token, words := range map[string]string{"": "There is no token", "mistaken": "does not accept the token"} {
			cmd := w.InCheckout(w.Work, "submit", "wc-3", "--", "true")
			cmd.Env = append(cmd.Env, "LANDBOT_TOKEN="+token, "GITEA_TOKEN=", "GITHUB_TOKEN=", "GH_TOKEN=")
			out := w.Finished(cmd)
			w.WantWords(out.Stderr, words, "export LANDBOT_TOKEN=")
			if out.Code != 2 {
				t.Errorf("exit %d", out.Code)
			}
		}
	})
}
