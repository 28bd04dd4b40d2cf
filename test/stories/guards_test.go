package stories

import (
	"strings"
	"testing"

	"landbot/internal/report"
	"landbot/test/world"
)

var hotfix = files{"src/count": strings.Replace(world.Lines("line"), "line 3\n", "fixed\n", 1)}

// staleEdit is an edit to a copy of src/count from before the hotfix.
var staleEdit = files{"src/count": world.Lines("line") + "more\n"}

func TestAStaleFileCannotTakeBackTheEpicBeforeIt(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"guards": "true"})
	fix := w.Epic("fix-1", hotfix)
	w.Work.Run("checkout", "-q", "-b", "claude/stale")
	w.Work.Commit("work on an old copy", staleEdit)
	stale := w.Finish("wc-3")

	results := check(t, w, fix, stale)
	want(t, results, "pass", "waiting undo")
	w.WantWords(report.Plain(results[1].Answer), "all that fix-1 did to src/count")

	results = land(t, w, fix, stale)
	want(t, results, "landed", "refused undo")
	w.WantWords(report.Plain(results[1].Answer), "fix-1 ("+w.Main().Short()+")")

	w.Work.Run("fetch", "-q", "origin")
	w.Work.Run("merge", "-q", "--no-edit", "origin/main")
	w.Work.Run("checkout", "origin/main", "--", "src/count")
	w.Work.Commit("the same work on the new copy", files{"src/count": hotfix["src/count"] + "more\n"})
	want(t, check(t, w, w.Finish("wc-3")), "pass")
}

func TestOneApprovalClearsBothGuardsAndTheFence(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"guards": "{undo: true, files: true, max_file_size: 4KiB}"}))
	w.PushMain(hotfix)
	w.Serve()
	epic := w.Open(w.Epic("wc-3", files{"src/count": staleEdit["src/count"], "src/large": strings.Repeat("x", 5000), "check.sh": "true\n"}))
	w.Ready(epic)
	w.WantWords(w.WantRefused(epic, "undo", "files"), "(direct)", "src/large", "fenced")
	w.Say(world.Dave, epic, "EPIC wc-3 APPROVE "+string(epic.SHA))
	w.WantLanded(epic)
}
