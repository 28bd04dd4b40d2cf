package stories

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/cli/oneshot"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/record/keys"
	"landbot/internal/report"
	"landbot/test/testkit"
	"landbot/test/world"
)

type files = testkit.Files

func job(w *world.World, epics ...*world.Epic) oneshot.Job {
	cfg := w.Config()
	job := oneshot.Job{Config: cfg, Policy: &cfg.Repos[0], Repo: w.Name, Base: "main", Remote: git.ParseRemote(w.Remote), Progress: io.Discard}
	for _, epic := range epics {
		job.Lines, job.Heads = append(job.Lines, epic.Line()), append(job.Heads, epic.Branch)
	}
	return job
}

func check(t *testing.T, w *world.World, epics ...*world.Epic) []oneshot.Result {
	return oneshot.Run(t.Context(), job(w, epics...))
}

func land(t *testing.T, w *world.World, epics ...*world.Epic) []oneshot.Result {
	t.Helper()
	landing := job(w, epics...)
	var err error
	landing.Signer, err = keys.Signing("", w.DataDir())
	testkit.Must(t, err)
	return oneshot.Run(t.Context(), landing)
}

// want compares results with verdicts such as "landed" or "refused scope lane".
func want(t *testing.T, results []oneshot.Result, verdicts ...string) {
	t.Helper()
	for i, result := range results {
		got := string(report.VerdictOf(result.Answer).Verdict)
		for _, id := range checks.Deciding(result.Findings) {
			got += " " + string(id)
		}
		if result.Err != nil {
			got = "error"
		}
		if got != verdicts[i] {
			t.Fatalf("line %d is %q, want %q (error: %v)\n%s", i+1, got, verdicts[i], result.Err, report.Plain(result.Answer))
		}
	}
}

func severity(text string) *string { return &text }

func TestEvidenceIsJudgedAsRecorded(t *testing.T) {
	w := onPlainRemote(t, nil)
	addResult := func(result protocol.Result) func(*world.Evidence) {
		return func(e *world.Evidence) { e.Run.Gates.Results = append(slices.Clone(e.Run.Gates.Results), result) }
	}
	for name, c := range map[string]struct {
		spoil   func(*world.Evidence)
		verdict string
	}{
		"clean":                  {func(*world.Evidence) {}, "pass"},
		"id in another case":     {func(e *world.Evidence) { e.Handoff.Epic, e.Run.Epic = "WC-3", "Wc-3" }, "pass"},
		"still working":          {func(e *world.Evidence) { e.Handoff.Status = "working" }, "refused handoff"},
		"another epic's handoff": {func(e *world.Evidence) { e.Handoff.Epic = "wc-4" }, "refused handoff"},
		"another branch":         {func(e *world.Evidence) { e.Handoff.Branch = "claude/other" }, "refused handoff"},
		"a blocking question":    {func(e *world.Evidence) { e.Handoff.Questions = []protocol.Question{{Text: "?", Blocking: true}} }, "refused handoff"},
		"broken JSON":            {func(e *world.Evidence) { e.Also["handoff/wc-3.json"] = "{\n oops" }, "refused handoff"},
		"an oversized handoff":   {func(e *world.Evidence) { e.Also["handoff/wc-3.json"] = strings.Repeat(" ", protocol.MaxHandoffBytes+1) }, "refused handoff"},
		"the run file says no":   {func(e *world.Evidence) { e.Run.Gates.Status = "failed" }, "refused run"},
		"a run at another head":  {func(e *world.Evidence) { e.Run.Gates.Head = w.Main() }, "refused run"},
		"another epic's run":     {func(e *world.Evidence) { e.Run.Epic = "wc-4" }, "refused run"},
		"a missing run file":     {func(e *world.Evidence) { e.Handoff.Runs = []string{"run-absent"} }, "refused run"},
		"no run listed":          {func(e *world.Evidence) { e.Handoff.Runs = nil }, "refused run"},
		"nothing passed":         {func(e *world.Evidence) { e.Run.Gates.Results = []protocol.Result{{ID: "a", Outcome: "skipped"}} }, "refused run"},
		"a failed result":        {addResult(protocol.Result{ID: "lint", Outcome: "failed"}), "refused run"},
		"a blocking result":      {addResult(protocol.Result{ID: "lint", Outcome: "unavailable", Severity: severity("blocking")}), "refused run"},
		"an advisory result":     {addResult(protocol.Result{ID: "lint", Outcome: "failed", Severity: severity("advisory")}), "pass"},
		"a failed lane":          {func(e *world.Evidence) { e.Handoff.Lane.Verdict = "failed" }, "refused lane"},
		"code after the lane":    {func(e *world.Evidence) { e.Also["src/untested"] = "x" }, "refused lane"},
		"a lane beside the branch": {func(e *world.Evidence) {
			twin := object.ID(w.Work.Run("commit-tree", "-m", "the same files", "HEAD^{tree}"))
			w.Work.Run("push", "-q", "origin", string(twin)+":refs/heads/twin")
			e.Handoff.Lane.Head, e.Run.Gates.Head = twin, twin
		}, "refused lane"},
		"a script among the runs": {func(e *world.Evidence) { e.Also["runs/evil.sh"] = "x" }, "refused lane scope"},
		"someone else's handoff":  {func(e *world.Evidence) { e.Also["handoff/wc-4.json"] = "{}" }, "refused lane scope"},
		"an earlier failed run": {func(e *world.Evidence) {
			e.Also["runs/run-old.json"] = `{"gates":{"status":"failed","head":"` + string(w.Main()) + `","results":[]}}`
			e.Handoff.Runs = append([]string{"run-old"}, e.Handoff.Runs...)
		}, "pass"},
	} {
		t.Log(name)
		want(t, check(t, w, w.Epic("wc-3", nil, c.spoil)), c.verdict)
	}
}

func TestRequiredResultsMustHavePassed(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"evidence": "{results: [check.sh, lint]}"})
	want(t, check(t, w, w.Epic("wc-3", nil)), "refused run")
}

func TestWaivedEvidenceStillCountsWhenTheHandoffChanges(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"evidence": "{required: false}"})
	w.Start("typo")
	bare := &world.Epic{ID: "doc-1", Branch: "typo", SHA: w.Push("typo", files{"README.md": "fixed\n"})}
	want(t, check(t, w, bare), "pass")
	want(t, check(t, w, w.Epic("wc-3", nil, func(e *world.Evidence) { e.Handoff.Status = "working" })), "refused handoff")
	w.Configure(world.YAML{"branch_prefix": "claude/"})
	want(t, check(t, w, bare), "refused head")
}

func TestScopeCountsEveryKindOfChange(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"rules": `[{epic: "wc-*", paths: [src/], except: [src/gen/], new_only: [vault/]}]`})
	for name, c := range map[string]struct {
		change  files
		verdict string
	}{
		"outside":            {files{"ci/run": "x"}, "refused scope"},
		"a deletion":         {files{"README.md": testkit.Deleted}, "refused scope"},
		"a rename into it":   {files{"README.md": testkit.Deleted, "src/readme": "toy\n"}, "refused scope"},
		"excepted":           {files{"src/gen/a": "x"}, "refused scope"},
		"new where new only": {files{"vault/note": "x"}, "pass"},
		"old where new only": {files{"vault/policy": "x"}, "refused scope"},
		"an odd name":        {files{"src/a b\n`c`é": "x"}, "pass"},
	} {
		t.Log(name)
		want(t, check(t, w, w.Epic("wc-3", c.change)), c.verdict)
	}
	want(t, check(t, w, w.Epic("other-1", nil)), "refused scope")

	w.Start("claude/mode")
	testkit.Must(t, os.Chmod(filepath.Join(w.Work.Dir, "README.md"), 0o755))
	w.Work.Commit("a mode", nil)
	want(t, check(t, w, w.Finish("wc-3")), "refused scope")

	w.Start("claude/submodule")
	testkit.Must(t, os.Mkdir(filepath.Join(w.Work.Dir, "lib"), 0o755))
	w.Work.Run("update-index", "--add", "--cacheinfo", "160000,"+string(w.Main())+",lib")
	w.Work.Commit("a submodule", nil)
	want(t, check(t, w, w.Finish("wc-3")), "refused scope")
}

func TestRenameOnMainCannotCarryAnEditOutOfScope(t *testing.T) {
	w := onPlainRemote(t, nil)
	epic := w.Epic("wc-3", files{"src/count": world.Lines("line") + "more\n"})
	w.PushMain(files{"src/count": testkit.Deleted, "vault/count": world.Lines("line")})
	results := check(t, w, epic)
	want(t, results, "refused scope")
	w.WantWords(report.Plain(results[0].Answer), "vault/count", "A rename on main")
}

func TestEveryFindingComesAtOnceWithItsFix(t *testing.T) {
	w := onPlainRemote(t, nil)
	epic := w.Epic("wc-3", files{"vault/key": "x", "README.md": "ours\n", ".GitHub/workflows/ci.yml": "x"}, func(e *world.Evidence) {
		e.Also["src/untested"], e.Run.Gates.Status = "x", "failed"
	})
	w.PushMain(files{"README.md": "theirs\n"})
	results := check(t, w, epic)
	want(t, results, "refused run lane scope merge")
	w.WantWords(report.Plain(results[0].Answer), "git rm -- vault/key", "git merge origin/main", ".GitHub/workflows/ci.yml is fenced")
}

func TestHeadMayOnlyHaveMergedMain(t *testing.T) {
	w := onPlainRemote(t, nil)
	epic := w.Epic("wc-3", nil)
	w.PushMain(files{"src/other": "x"})
	w.Work.Run("checkout", "-q", epic.Branch)
	w.Work.Run("merge", "-q", "--no-edit", "direct")
	w.Work.Run("push", "-q", "origin", epic.Branch)
	want(t, check(t, w, epic), "pass")

	w.Push(epic.Branch, files{"src/late": "x"})
	want(t, check(t, w, epic), "refused head")
	w.Work.Run("push", "-q", "origin", ":"+epic.Branch)
	want(t, check(t, w, epic), "refused head")
	want(t, check(t, w, &world.Epic{ID: "wc-3", Branch: "main", SHA: w.Work.ID("HEAD^{tree}")}), "refused head")
}

func TestNothingToLandAndUnrelatedHistory(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"evidence": "{required: false}"})
	w.Start("empty")
	want(t, check(t, w, &world.Epic{ID: "wc-1", Branch: "empty", SHA: w.Push("empty", nil)}), "refused merge")
	want(t, check(t, w, &world.Epic{ID: "wc-1", Branch: "empty", SHA: w.Main()}), "refused merge")

	w.Work.Run("checkout", "-q", "--orphan", "orphan")
	w.Work.Commit("a root", nil)
	want(t, check(t, w, &world.Epic{ID: "wc-2", Branch: "orphan", SHA: w.Push("orphan", files{"src/a": "x"})}), "refused merge")
}

func TestSecretCountsEvenIfALaterCommitRemovesIt(t *testing.T) {
	w := onPlainRemote(t, nil)
	token := fakeToken()
	w.Start("claude/leak")
	w.Work.Commit("oops", files{"src/settings": "token = " + token + "\n"})
	w.Work.Commit("gone", files{"src/settings": "token = from the environment\n"})
	results := check(t, w, w.Finish("wc-3"))
	want(t, results, "refused secrets")
	if text := report.Reply(results[0].Answer); strings.Contains(text, token[4:]) || !strings.Contains(text, "src/settings") {
		t.Errorf("the finding must name the file and not the secret:\n%s", text)
	}
}

// fakeToken looks like a GitHub token, and is made at run time so that no file of ours holds one.
func fakeToken() string { return "ghp_" + rand.Text()[:18] + strings.ToLower(rand.Text()[:18]) }

func TestFindingCausedOnlyByAPredecessorMeansWaiting(t *testing.T) {
	w := onPlainRemote(t, nil)
	first, second := w.Epic("wc-1", files{"README.md": "one\n"}), w.Epic("wc-2", files{"README.md": "two\n"})
	want(t, check(t, w, first, second), "pass", "waiting merge")
	want(t, land(t, w, first, second), "landed", "refused merge")
}

func TestControlRoomHandoffsGetTheRightVerdicts(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"branch_prefix": "claude/"})
	const exampleHead = "c25fff009a37aa7cc3e776209868cc786fff6f43"
	commit := func(id, branch string, evidence map[string]string) *world.Epic {
		w.Start(branch)
		head, written := w.Work.Commit("work", files{"src/" + id: branch}), files{}
		for path, source := range evidence {
			text, err := os.ReadFile(testkit.OutsideData(t, "control-room/"+source))
			testkit.Must(t, err)
			written[path] = strings.ReplaceAll(string(text), exampleHead, string(head))
		}
		sha := w.Work.Commit("handoff", written)
		w.Work.Run("push", "-q", "-f", "origin", branch)
		return &world.Epic{ID: id, Branch: branch, SHA: sha}
	}
	run := "example/3-run/runs/run-wc-3-1.json"
	for stage, verdict := range map[string]string{"4-ready": "pass", "2-working": "refused handoff"} {
		evidence := map[string]string{"runs/run-wc-3-1.json": run, "handoff/wc-3.json": "example/" + stage + "/handoff/wc-3.json"}
		want(t, check(t, w, commit("wc-3", "claude/wc-3-count-words", evidence)), verdict)
	}
	faulty, err := filepath.Glob(testkit.OutsideData(t, "control-room/handoffs") + "/*/*.json")
	testkit.Must(t, err)
	for _, path := range faulty {
		fault, name := filepath.Base(filepath.Dir(path)), filepath.Base(path)
		epic := commit(strings.TrimSuffix(name, ".json"), "claude/proj-12-slug", map[string]string{"handoff/" + name: "handoffs/" + fault + "/" + name})
		// Their lane heads are from another repository, so each also fails run and lane.
		blamed := slices.Contains(checks.Deciding(check(t, w, epic)[0].Findings), checks.Handoff)
		if wantBlame := fault != "uppercase-lane-head" && fault != "ready-failed-lane"; blamed != wantBlame {
			t.Errorf("%s: the handoff check refuses it: %t, want %t", fault, blamed, wantBlame)
		}
	}
}
