package stories

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"landbot/internal/forge"
	"landbot/test/world"
)

func TestARevertLineUndoesOneLandingOnce(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.InstallHook()
	w.Serve()
	epic, follower := w.Open(w.Epic("wc-1", files{"src/wc-1": "x", "check.sh": "exit 0 # faster\n"})), w.Open(w.Epic("wc-2", nil))
	w.Say(world.Carol, epic, "EPIC wc-1 REVERT too early")
	w.Told(epic.Number, "main has no landing of wc-1")
	w.Say(world.Dave, epic, "EPIC wc-1 APPROVE "+string(epic.SHA))
	w.Ready(epic)
	w.Say(world.Alice, follower, "EPIC wc-2 AFTER wc-1\n"+follower.Line())
	w.WantLanded(follower)

	w.Say(world.Alice, epic, "EPIC wc-1 REVERT my mistake")
	w.Told(epic.Number, "counts only from a coordinator or an owner")
	w.Say(world.Carol, epic, "EPIC wc-1 REVERT it is slow")
	w.Told(epic.Number, "check.sh is fenced")
	w.Say(world.Dave, epic, "EPIC wc-1 REVERT it counts twice")
	w.WantWords(w.Hears(epic, "REVERTED"), "dave had this work taken off main: it counts twice", "wc-2")
	revert := w.Main()
	if w.Has("src/wc-1") || w.Trailer(revert, "Landing-By") != "dave" || !strings.Contains(w.Trailer(revert, "Landing-Approval"), "by=dave") {
		t.Errorf("main is at:\n%s", w.Server.Run("show", "--stat", "main"))
	}
	w.Say(world.Dave, epic, "EPIC wc-1 REVERT again")
	w.Told(epic.Number, "off main already")
	w.Verify()
}

func TestARevertPassesTheGateUnlessMainIsRed(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"gate": "{checks: [ci/test], retries: 0}"}))
	var outage atomic.Bool
	w.RunCI(&world.CI{Judge: func(paths []string) forge.CheckState {
		if outage.Load() || slices.Contains(paths, "src/user") && !slices.Contains(paths, "src/library") {
			return forge.Failure
		}
		return forge.Success
	}})
	w.Serve()
	land := func(id string, changes files) *world.Epic {
		epic := w.Open(w.Epic(id, changes))
		w.Ready(epic)
		w.WantLanded(epic)
		return epic
	}
	library, user := land("wc-1", files{"src/library": "1"}), land("wc-2", files{"src/user": "1"})
	w.Say(world.Carol, library, "EPIC wc-1 REVERT not wanted")
	w.Told(library.Number, "failed on the revert, while main passes")
	w.Hears(library, "LANDED")

	rewrite := land("wc-3", files{"src/user": "2"})
	w.Say(world.Carol, user, "EPIC wc-2 REVERT not wanted")
	w.Told(user.Number, "The revert conflicts in src/user")
	w.Say(world.Carol, rewrite, "EPIC wc-3 REVERT not wanted")
	w.Hears(rewrite, "REVERTED")
	gated := w.Trailer(w.Main(), "Landing-Tested")

	outage.Store(true)
	w.Say(world.Carol, user, "EPIC wc-2 REVERT it may be the cause")
	w.Hears(user, "REVERTED")
	if onRed := w.Trailer(w.Main(), "Landing-Tested"); !strings.HasPrefix(gated, "by=gate") || onRed != "by=none" {
		t.Errorf("the reverts were tested %q, and on a red main %q", gated, onRed)
	}
}
