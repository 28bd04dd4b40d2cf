package stories

import (
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/test/world"
)

const watched = "{checks: [ci/main], revert: true}"

func TestLandingThatBreaksMainIsRevertedAndItsFixLands(t *testing.T) {
	onBoth(t, policy(world.YAML{"watch": watched}), func(t *testing.T, w *world.World) {
		w.InstallHook()
		w.RunCI(&world.CI{Name: "ci/main", Refs: "refs/heads/main", Judge: func(paths []string) forge.CheckState {
			if world.FailsWith("src/fix")(paths) == forge.Failure {
				return forge.Success
			}
			return world.FailsWith("src/wc-1")(paths)
		}})
		w.Serve()
		bad, good := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
		w.Ready(bad)
		w.Ready(good)
		w.WantWords(w.Hears(bad, "REVERTED"), "ci/main failed")
		w.WantLanded(good)
		w.WantReplies(bad, 1)
		if w.Has("src/wc-1") {
			t.Fatal("the bad work is still on main")
		}

		w.Work.Run("checkout", "-q", "-b", "claude/wc-1-fix", bad.Branch)
		w.Work.Commit("the fix", files{"src/fix": "x"})
		fix := w.Open(w.Finish("wc-1"))
		w.Ready(fix)
		w.WantLanded(fix)
		if !w.Has("src/wc-1") {
			t.Error("the fix landed without the original work")
		}
		w.Verify()
	})
}

func TestGateFindsTheCulpritInABatch(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"watch": watched, "gate": "{checks: [ci/test], slots: 1}"}))
	w.Serve()
	w.Run(0, "pause")
	epics := []*world.Epic{w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil)), w.Open(w.Epic("wc-3", nil))}
	for _, epic := range epics {
		w.Ready(epic)
		w.Hears(epic, "QUEUED")
	}
	w.RunCI(&world.CI{Judge: world.FailsWith("never")})
	w.RunCI(&world.CI{Name: "ci/main", Judge: world.FailsWith("src/wc-2")})
	w.RunCI(&world.CI{Name: "ci/main", Refs: "refs/heads/main", Judge: world.FailsWith("src/wc-2")})
	w.Run(0, "resume")
	w.Hears(epics[1], "REVERTED")
	w.WantLanded(epics[0])
	w.WantLanded(epics[2])
	if !w.Has("src/wc-1") || w.Has("src/wc-2") || !w.Has("src/wc-3") {
		t.Errorf("main has %q", w.Files(w.Main()))
	}
	w.Until("the probes to go", func() bool { return len(candidates(w)) == 0 })
}

func TestNothingIsRevertedWhenMainWasRedOrCIIsAbsent(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"watch": watched}))
	w.SetCheck(t, world.Bob, w.Main(), "ci/main", forge.Failure)
	w.Serve()
	onRed, unanswered, next := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil)), w.Open(w.Epic("wc-3", nil))
	w.Ready(onRed)
	w.SetCheck(t, world.Bob, w.WantLanded(onRed), "ci/main", forge.Failure)
	w.WantWords(w.WantEvent(life.EventMainRed).Message, "red before")

	w.Ready(unanswered)
	w.WantLanded(unanswered)
	w.Ready(next)
	w.Hears(next, "QUEUED")
	w.Clock.Skip(2 * time.Hour)
	w.WantEvent(life.EventMainSilent)
	w.WantLanded(next)
	if !w.Has("src/wc-1") || !w.Has("src/wc-2") {
		t.Errorf("main has %q", w.Files(w.Main()))
	}
}

func TestRevertThatConflictsPausesTheRepository(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"watch": watched}))
	w.Serve()
	epic := w.Open(w.Epic("wc-3", files{"README.md": "bad\n"}))
	w.Ready(epic)
	merge := w.WantLanded(epic)
	tip := w.PushMain(files{"README.md": "later\n"})
	w.SetCheck(t, world.Bob, merge, "ci/main", forge.Failure)
	w.WantWords(w.WantEvent(life.EventRevertBlocked).Message, "conflicts")
	w.WantEvent(life.EventRepoPaused)
	if w.Main() != tip {
		t.Error("main moved")
	}
}
