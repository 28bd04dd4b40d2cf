package stories

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/test/giteatest"
	"landbot/test/testkit"
	"landbot/test/world"
)

const actionsCheck = `[{name: ci / test, from: gitea-actions}]`

func TestGiteaActionsGatesAndIsWatched(t *testing.T) {
	// The poll is too slow to help, so each result must come by webhook.
	w := onGitea(t, world.Options{Settings: world.YAML{"poll": "10m"}, Policy: world.YAML{
		"required_checks": actionsCheck, "watch": "{checks: " + actionsCheck + ", revert: true}",
		"gate": `{checks: [{name: ci / test, from: gitea-actions}, {name: src / test, from: gitea-actions}], slots: 1}`,
	}})
	workflow, err := os.ReadFile(filepath.Join(testkit.Root(), "docs/admin/workflows/gitea.yml"))
	testkit.Must(t, err)
	filtered := strings.NewReplacer("name: ci", "name: src", "  push:\n", "  push:\n    paths: [src/**]\n", "  pull_request:", "#").Replace(string(workflow))

	// Runs on main go on until the next push cancels them.
	w.HostedRepo.(*giteatest.Repo).NewRunner(t).Serve(t, func(job giteatest.Job) giteatest.Result {
		switch {
		case job.Context.Ref == "refs/heads/main":
			return ""
		case job.Context.Event == "push" && slices.Contains(w.Files(job.Context.Commit), "src/wc-2"):
			return giteatest.Failed
		}
		return giteatest.Passed
	})
	w.PushMain(files{".gitea/workflows/ci.yml": string(workflow), ".gitea/workflows/src.yml": filtered})
	w.Serve()

	// To blame this one, the filtered workflow must start on main's own candidate too.
	bad := w.Open(w.Epic("wc-2", nil))
	w.Ready(bad)
	w.WantWords(w.WantRefused(bad, "gate"), "/ test (push) failed", "/actions/runs/")

	good := w.Open(w.Epic("wc-1", nil))
	w.Ready(good)
	w.WantLanded(good)
	tip := w.PushMain(files{"README.md": "later\n"})
	w.WantWords(w.WantEvent(life.EventMainSilent).Message, "ci / test (push) ended in an error")
	if w.Main() != tip {
		t.Error("a cancelled run was taken for a verdict")
	}
}

func TestRunCancelledByTheNextLandingRaisesNoAlarm(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"watch": watched, "gate": "{checks: [ci/test], slots: 1}"}))
	w.RunCI(&world.CI{Judge: world.FailsWith("never")})
	w.RunCI(&world.CI{Name: "ci/main", Judge: world.FailsWith("src/wc-1")})
	w.Serve()
	bad, good := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
	w.Ready(bad)
	cancelled := w.WantLanded(bad)
	w.Ready(good)
	red := w.WantLanded(good)
	w.SetCheck(t, world.Bob, cancelled, "ci/main", forge.Errored)
	w.SetCheck(t, world.Bob, red, "ci/main", forge.Failure)
	w.Hears(bad, "REVERTED")
	if !w.Has("src/wc-2") || len(w.Events(life.EventMainSilent)) > 0 {
		t.Errorf("main has %q, and the alarms are %v", w.Files(w.Main()), w.Events(life.EventMainSilent))
	}
}

func TestLandingIsNotBlamedForACommitWhoseRunItCancelled(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct{ gate, words string }{
		"without a gate": {"", "no verdict on the commit before"},
		"with a gate":    {"{checks: [ci/test], slots: 1}", "red before"},
	} {
		t.Run(name, func(t *testing.T) {
			w := onGitHub(t, policy(world.YAML{"watch": watched, "gate": row.gate}))
			w.SetCheck(t, world.Bob, w.PushMain(files{"src/broken": "x"}), "ci/main", forge.Errored)
			w.RunCI(&world.CI{Judge: world.FailsWith("never")})
			w.RunCI(&world.CI{Name: "ci/main", Judge: world.FailsWith("src/broken")})
			w.Serve()
			good := w.Open(w.Epic("wc-1", nil))
			w.Ready(good)
			merge := w.WantLanded(good)
			w.SetCheck(t, world.Bob, merge, "ci/main", forge.Failure)
			w.WantWords(w.WantEvent(life.EventMainRed).Message, row.words)
			if w.Main() != merge {
				t.Error("a good epic was reverted")
			}
		})
	}
}
