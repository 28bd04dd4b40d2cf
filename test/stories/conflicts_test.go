package stories

import (
	"testing"

	"landbot/test/world"
)

func TestSettledConflictLandsUnlessTheGateFails(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"auto_resolve": "[src/]", "gate": `{sandbox: none, command: "! cut -d= -f1 src/list | sort | uniq -d | grep ."}`}))
	w.PushMain(files{"src/list": "a=0\n"})
	first := w.Open(w.Epic("wc-1", files{"src/list": "a=0\nb=1\n"}))
	second := w.Open(w.Epic("wc-2", files{"src/list": "a=0\nc=2\n"}))
	twice := w.Open(w.Epic("wc-3", files{"src/list": "a=0\nb=3\n"}))
	overlapping := w.Open(w.Epic("wc-4", files{"src/list": "a=4\n"}))
	w.Serve()
	w.Ready(first)
	w.Ready(second)
	merge := w.WantLanded(second)
	w.WantWords(w.Hears(second, "LANDED"), "src/list")
	if list := w.Server.Run("show", "main:src/list"); list != "a=0\nb=1\nc=2" || w.Trailer(merge, "Landing-Resolved") != "src/list" {
		t.Errorf("the list is %q, and the record names %q", list, w.Trailer(merge, "Landing-Resolved"))
	}

	w.Ready(twice)
	w.WantWords(w.WantRefused(twice, "merge"), "at your line 2", "wc-1", "kept the lines of both sides")
	w.PushMain(files{"src/list": "a=5\nb=1\nc=2\n"})
	w.Ready(overlapping)
	w.WantWords(w.WantRefused(overlapping, "merge"), "at your line 1", "The other change is from commit")
}
