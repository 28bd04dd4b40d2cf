package stories

import (
	"fmt"
	"testing"

	"landbot/internal/report"
	"landbot/test/world"
)

func TestWorkOnAnAbandonedEpicIsRefusedNamingIt(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"rules": `[{epic: "*", paths: ["**"]}]`}))
	w.Serve()
	abandoned := w.Open(w.Epic("wc-1", nil))
	early, late, afterRestart := w.Open(w.Stack("wc-2", abandoned)), w.Open(w.Stack("wc-3", abandoned)), w.Open(w.Stack("wc-4", abandoned))
	naming := fmt.Sprintf("pull request #%d (wc-1)", abandoned.Number)
	w.Ready(early)
	w.Hears(early, "WAITING", "head")
	w.Say(world.Alice, abandoned, "EPIC wc-1 BLOCKED this leads nowhere")
	w.ClosePull(t, world.Alice, abandoned.Number)
	w.WantWords(w.WantRefused(early, "head"), naming)

	w.Ready(late)
	w.WantWords(w.WantRefused(late, "head"), naming)
	w.Restart()
	w.Ready(afterRestart)
	w.WantWords(w.WantRefused(afterRestart, "head"), naming)

	results := check(t, w, late)
	want(t, results, "refused head")
	w.WantWords(report.Plain(results[0].Answer), naming)

	goesOn := w.Open(w.Stack("wc-1", abandoned))
	want(t, check(t, w, goesOn), "pass")
	w.Ready(goesOn)
	w.WantLanded(goesOn)
}

func TestCommitOfMainIsRefusedByServeCheckAndLand(t *testing.T) {
	w := onGitHub(t, world.Options{})
	epic, older := w.Open(w.Epic("wc-3", nil)), w.Main()
	tip := w.PushMain(files{"src/direct": "x"})
	w.Serve()
	for _, sha := range []string{string(older), string(tip)} {
		w.Work.Run("push", "-q", "-f", "origin", sha+":refs/heads/"+epic.Branch)
		epic.SHA = w.Work.ID(sha)
		w.Ready(epic)
		w.WantWords(w.Hears(epic, "REFUSED", "merge"), "nothing to land")
		want(t, check(t, w, epic), "refused merge")
		want(t, land(t, w, epic), "refused merge")
	}
	if w.Main() != tip {
		t.Error("main moved")
	}
}
