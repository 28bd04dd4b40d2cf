package stories

import (
	"fmt"
	"testing"

	"landbot/test/forgetest"
	"landbot/test/world"
)

func TestEpicsLandInTheOrderThatTheyNeed(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	first, second := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
	third := w.OpenAs(world.Alice, w.Epic("wc-3", nil), forgetest.PullOptions{Body: fmt.Sprint("Depends-On: #", second.Number)})
	w.Ready(third)
	w.Say(world.Alice, second, "EPIC wc-2 AFTER wc-9\n"+second.Line())
	w.WantWords(w.Hears(second, "WAITING", "after"), "wc-9, which landbot has not heard of")
	w.Say(world.Alice, second, "EPIC wc-2 AFTER wc-1")
	w.Told(second.Number, "wc-2 lands only after wc-1")

	w.Run(0, "pause", "--reason", "a release")
	w.Say(world.Alice, first, "EPIC wc-1 AFTER wc-3\n"+first.Line())
	w.WantWords(w.WantRefused(first, "after"), "wc-1 comes after wc-3, which comes after pull request")
	w.Say(world.Alice, first, "EPIC wc-1 AFTER none")
	w.WantWords(w.Hears(first, "QUEUED"), "Landings are paused", "a release")
	w.Ready(third)
	w.Ready(second)
	w.Hears(third, "QUEUED")
	w.Run(0, "resume")
	if last := w.WantLanded(third); w.Main() != last || w.Trailer(last, "Landing-After") != "wc-2" || w.Server.ID(string(last)+"~2") != w.WantLanded(first) {
		t.Errorf("main is:\n%s", w.Server.Run("log", "--first-parent", "main"))
	}
}

func TestAnAfterLineWhoseWebhookIsLostStillHolds(t *testing.T) {
	w := onGitHub(t, world.Options{Policy: world.YAML{"gate": "{checks: [ci/test]}"}, Settings: world.YAML{"poll": "1h"}})
	w.Serve()
	epic := w.Open(w.Epic("wc-2", nil))
	w.Ready(epic)
	w.Hears(epic, "QUEUED")
	w.DropWebhooks(t, true)
	w.Say(world.Carol, epic, "EPIC wc-2 AFTER wc-1")
	w.DropWebhooks(t, false)
	w.RunCI(&world.CI{Judge: world.FailsWith("never")})
	w.Hears(epic, "WAITING", "after")
	w.WantOut(epic)
}

func TestAStackIsRetargetedAsItLands(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		w.Serve()
		lower := w.Open(w.Epic("wc-1", nil))
		middle := w.OpenAs(world.Alice, w.Stack("wc-2", lower), forgetest.PullOptions{Base: lower.Branch})
		upper := w.OpenAs(world.Alice, w.Stack("wc-3", middle), forgetest.PullOptions{Base: middle.Branch})
		w.Ready(middle)
		w.WantWords(w.Hears(middle, "WAITING", "after"), "retargets this to main")
		w.Ready(lower)
		if got := w.Trailer(w.WantLanded(middle), "Landing-After"); got != "wc-1" {
			t.Errorf("its record says that it came after %q", got)
		}
		w.Until("the top of the stack targets main", func() bool { return w.Pull(t, upper.Number).Base == "main" })
	})
}

func TestLandTakesAfterLinesBesideReadyLines(t *testing.T) {
	w := onPlainRemote(t, nil)
	first, second := w.Epic("wc-1", nil), w.Epic("wc-2", nil)
	both := "EPIC wc-2 AFTER wc-1\n" + second.Line()
	w.WantWords(w.Run(4, "land", "--remote", w.Remote, both).Stdout, "WAITING "+string(second.SHA)+" after")
	w.Run(0, "land", "--remote", w.Remote, both, first.Line())
	if w.Trailer(w.Main(), "Landing-After") != "wc-1" {
		t.Errorf("main is:\n%s", w.Server.Run("log", "--first-parent", "main"))
	}
}

func TestAGrantOrAWiderRuleLandsARefusedReady(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	granted, ruled := w.Open(w.Epic("wc-1", files{"docs/a": "a"})), w.Open(w.Epic("wc-2", files{"news/b": "b"}))
	w.Ready(granted)
	w.Ready(ruled)
	w.WantRefused(granted, "scope")
	w.WantRefused(ruled, "scope")
	w.Say(world.Carol, granted, "EPIC wc-1 GRANT docs/")
	w.WantLanded(granted)
	w.Configure(world.YAML{"rules": `[{epic: "*", paths: [src/, news/]}]`})
	w.Reload()
	w.WantLanded(ruled)
	w.WantReplies(ruled, 1)
}
