package stories

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"landbot/internal/cli/oneshot"
	"landbot/internal/life"
	"landbot/internal/report"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestBatchWithOldBasesLosesNoWork(t *testing.T) {
	w := onPlainRemote(t, nil)
	w.InstallHook()
	before := w.Main()
	first := w.Epic("wc-1", files{"src/count": "first\n" + world.Lines("line")})
	second := w.Epic("wc-2", files{"src/count": world.Lines("line") + "second\n"})
	results := land(t, w, first, second, first)
	want(t, results, "landed", "landed", "already-landed")

	if parents := w.Server.Run("log", "-1", "--format=%P", string(results[0].Merge)); parents != string(before+" "+first.SHA) {
		t.Errorf("the first merge has the parents %s", parents)
	}
	w.WantWords(w.Server.Run("show", "main:src/count"), "first", "second")
	w.WantWords(w.Server.Run("log", "-1", "--format=%B", "main"), "Merge wc-2", "Landing-Run: id=run-wc-2", "Landing-Tested: by=run behind=1")
	w.Verify()
}

func TestStackedLinesLandInEitherOrder(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"rules": `[{epic: wc-1, paths: [src/]}, {epic: wc-2, paths: [README.md]}]`})
	lower := w.Epic("wc-1", nil)
	w.Work.Run("checkout", "-q", "-b", "claude/upper")
	w.Work.Commit("on top", files{"README.md": "upper\n"})
	upper := w.Finish("wc-2")
	want(t, check(t, w, upper, lower), "waiting head", "pass")
	want(t, land(t, w, upper, lower), "landed", "landed")
}

func TestRacingLandersEachLandOnce(t *testing.T) {
	w := onPlainRemote(t, nil)
	w.InstallHook()
	epics := []*world.Epic{w.Epic("wc-1", nil), w.Epic("wc-2", nil), w.Epic("wc-3", nil)}
	epics = append(epics, epics[0])
	results := make([][]oneshot.Result, len(epics))
	var landers sync.WaitGroup
	for i, epic := range epics {
		landers.Go(func() { results[i] = land(t, w, epic) })
	}
	landers.Wait()
	for i, epic := range epics {
		if result := results[i][0]; result.State != life.Landed || len(w.Merges(epic)) != 1 {
			t.Errorf("%s is %s (%v), by the merges %v", epic.ID, result.State, result.Err, w.Merges(epic))
		}
	}
	w.Verify()
}

func TestEpicThatTheRemoteDeclinesDoesNotHoldTheRest(t *testing.T) {
	w := onPlainRemote(t, nil)
	declinePath(t, w, "refs/heads/main", "src/wc-2")
	want(t, land(t, w, w.Epic("wc-1", nil), w.Epic("wc-2", nil), w.Epic("wc-3", nil)), "landed", "error", "landed")
}

// declinePath makes the remote refuse any commit that has the path, on the refs that match.
func declinePath(t *testing.T, w *world.World, refs, path string) (lift func()) {
	hook := filepath.Join(w.Server.Dir, "hooks", "update")
	script := "#!/bin/sh\ncase $1 in " + refs + ") ! git cat-file -e $3:" + path + " 2>/dev/null ;; esac\n"
	testkit.Must(t, os.MkdirAll(filepath.Dir(hook), 0o755))
	testkit.Must(t, os.WriteFile(hook, []byte(script), 0o755))
	return func() { testkit.Must(t, os.Remove(hook)) }
}

// revertByHand undoes main's tip as a person would, and returns the revert.
func revertByHand(w *world.World) string {
	w.Start("direct")
	w.Work.Run("revert", "--no-edit", "-m", "1", "HEAD")
	w.Work.Run("push", "-q", "origin", "HEAD:main")
	return string(w.Main())
}

func TestCorrectedEpicLandsWithItsOriginalWork(t *testing.T) {
	w := onPlainRemote(t, nil)
	original := w.Epic("wc-3", nil)
	want(t, land(t, w, original), "landed")
	revertByHand(w)
	want(t, check(t, w, original), "pass")

	w.Work.Run("checkout", "-q", original.Branch)
	w.Work.Commit("the fix", files{"src/fix": "x"})
	want(t, land(t, w, w.Finish("wc-3")), "landed")
	if !w.Has("src/wc-3") || !w.Has("src/fix") {
		t.Errorf("main has %q", w.Files(w.Main()))
	}
}

func TestWorkOnARevertedShaIsRefusedWithTheCommands(t *testing.T) {
	w := onPlainRemote(t, nil)
	original := w.Epic("wc-3", nil)
	w.Work.Run("checkout", "-q", "-b", "claude/stacked")
	w.Work.Commit("on top", files{"src/stacked": "x"})
	stacked := w.Finish("wc-4")
	want(t, land(t, w, original), "landed")
	revert := revertByHand(w)
	want(t, check(t, w, stacked), "refused merge")
	want(t, check(t, w, &world.Epic{ID: "wc-9", Branch: original.Branch, SHA: original.SHA}), "refused handoff merge")
	want(t, land(t, w, w.Epic("wc-5", nil)), "landed")

	w.Work.Run("checkout", "-q", original.Branch)
	w.Work.Run("merge", "-q", "--no-edit", revert)
	w.Work.Commit("a fix without the work", files{"src/fix": "x"})
	results := check(t, w, w.Finish("wc-3"))
	want(t, results, "refused merge")
	w.WantWords(report.Plain(results[0].Answer), "git revert --no-edit "+revert)

	w.Work.Run("rm", "-q", "handoff/wc-3.json")
	w.Work.Commit("make room", nil)
	w.Work.Run("revert", "--no-edit", revert)
	want(t, land(t, w, w.Finish("wc-3")), "landed")
	if !w.Has("src/wc-3") {
		t.Error("the original work is missing")
	}
}

func TestCommitThatOnlySaysItRevertsDoesNot(t *testing.T) {
	w := onPlainRemote(t, nil)
	victim := w.Epic("wc-1", nil)
	merge := land(t, w, victim)[0].Merge
	w.Start("claude/liar")
	w.Work.Commit("work\n\nThis reverts commit "+string(merge)+".", files{"src/other": "x"})
	want(t, land(t, w, w.Finish("wc-2")), "landed")
	want(t, check(t, w, victim), "already-landed")
}

func needsSandbox(t *testing.T) { testkit.Program(t, "bwrap", "install bubblewrap") }

func TestCommandGateReturnsOnlyTheCulprit(t *testing.T) {
	needsSandbox(t)
	w := onPlainRemote(t, world.YAML{"gate": `{command: "! { test -e src/wc-1 && test -e src/wc-2 && echo they clash; }", slots: 2}`})
	w.InstallHook()
	results := land(t, w, w.Epic("wc-1", nil), w.Epic("wc-2", nil), w.Epic("wc-3", nil))
	want(t, results, "landed", "refused gate", "landed")
	w.WantWords(report.Plain(results[1].Answer), "| they clash")
	w.WantWords(w.Trailer(w.Main(), "Landing-Tested"), "by=gate candidate=")
}

func TestCommandGateCannotSeeTheKeys(t *testing.T) {
	needsSandbox(t)
	w := onPlainRemote(t, nil)
	w.Configure(world.YAML{"gate": `{command: "test -e README.md && ! cat ` + w.ConfigPath() + ` && test ! -e ` + w.DataDir() + `"}`})
	want(t, land(t, w, w.Epic("wc-1", nil)), "landed")
}

func TestCommandGateCanAskGitWhatWouldLand(t *testing.T) {
	needsSandbox(t)
	w := onPlainRemote(t, world.YAML{"gate": `{command: 'test -z "$(git status --porcelain)" && git diff --name-only HEAD^ | grep src/wc-1'}`})
	want(t, land(t, w, w.Epic("wc-1", nil)), "landed")
}

func TestRedMainBlamesNobodyAndAFixLands(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"gate": `{command: "test -e src/fix", sandbox: none}`})
	innocent := w.Epic("wc-1", nil)
	want(t, land(t, w, innocent), "waiting gate")
	want(t, land(t, w, innocent, w.Epic("wc-2", files{"src/fix": "x"})), "landed", "landed")
}

func TestEpicWhoseTestsHangIsRefusedAndTheRestLand(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"gate": `{command: "test ! -e src/wc-1 || sleep 600", sandbox: none, timeout: 3s}`})
	results := land(t, w, w.Epic("wc-1", nil), w.Epic("wc-2", nil))
	want(t, results, "refused gate", "landed")
	w.WantWords(report.Plain(results[0].Answer), "timed out")
}

func TestFlakyFailureIsRerunBeforeAnyoneIsBlamed(t *testing.T) {
	flaked := filepath.Join(t.TempDir(), "flaked")
	w := onPlainRemote(t, world.YAML{"gate": `{command: "test ! -e src/wc-1 || ! mkdir ` + flaked + `", sandbox: none, retries: 1}`})
	want(t, land(t, w, w.Epic("wc-1", nil)), "landed")
	if _, err := os.Stat(flaked); err != nil {
		t.Errorf("the gate never failed: %v", err)
	}
}

func TestWhenStaleTestsOnlyOldBases(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"gate": `{command: "true", sandbox: none, when: stale}`})
	results := land(t, w, w.Epic("wc-1", nil), w.Epic("wc-2", nil), w.Epic("wc-3", nil))
	want(t, results, "landed", "landed", "landed")
	for i, tested := range []string{"by=run behind=0", "by=run behind=1", "by=gate"} {
		w.WantWords(w.Trailer(results[i].Merge, "Landing-Tested"), tested)
	}
}

func TestUnionMergeKeepsBothSides(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"gate": `{command: "true", sandbox: none}`, "union_merge": "[README.md]"})
	want(t, land(t, w, w.Epic("wc-1", files{"README.md": "toy\none\n"}), w.Epic("wc-2", files{"README.md": "toy\ntwo\n"})), "landed", "landed")
	if readme := w.Server.Run("show", "main:README.md"); readme != "toy\none\ntwo" {
		t.Errorf("README.md is %q", readme)
	}
}

func TestGeneratedFilesAreRebuiltInACommitWithItsOwnRecord(t *testing.T) {
	needsSandbox(t)
	w := onPlainRemote(t, world.YAML{"regenerate": `[{paths: [src/index], command: "ls src | grep wc- > src/index; test ! -e src/wc-3 || touch stray"}]`})
	w.InstallHook()
	first, second := w.Epic("wc-1", files{"src/wc-1": "", "src/index": "wc-1\n"}), w.Epic("wc-2", files{"src/wc-2": "", "src/index": "wc-2\n"})
	want(t, land(t, w, first, second), "landed", "landed")
	if index, kind := w.Server.Run("show", "main:src/index"), w.Trailer(w.Main(), "Landing-Kind"); index != "wc-1\nwc-2" || kind != "regenerate" {
		t.Errorf("the index is %q, in a commit of kind %q", index, kind)
	}
	w.Verify()

	results := land(t, w, w.Epic("wc-3", nil))
	want(t, results, "refused gate")
	w.WantWords(report.Plain(results[0].Answer), "stray")
}

func TestRegenerateNeverDropsAnEditMadeByHand(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	w := onPlainRemote(t, world.YAML{
		"gate":       `{command: "true", sandbox: none}`,
		"regenerate": `[{paths: [src/mod], command: "echo >>` + runs + `; { grep ^lib src/mod; ls src | grep wc-; } >tidy; mv tidy src/mod"}]`,
	})
	w.PushMain(files{"src/mod": "lib v1\n"})
	first, tidied := w.Epic("wc-1", files{"src/wc-1": "", "src/mod": "lib v1\nwc-1\n"}), w.Epic("wc-2", files{"src/wc-2": "", "src/mod": "lib v1\nwc-2\n"})
	bump := w.Epic("wc-3", files{"src/wc-3": "", "src/mod": "lib v2\nwc-3\n"})
	fenced := w.Epic("wc-4", files{"check.sh": "true\n", "src/mod": "lib v3\n"})
	want(t, land(t, w, first), "landed")
	want(t, check(t, w, bump), "refused merge")
	want(t, check(t, w, tidied), "pass")

	testkit.Must(t, os.Remove(runs))
	want(t, check(t, w, fenced), "waiting fence")
	want(t, land(t, w, bump, tidied), "refused merge", "landed")
	// Once for each side, however many passes there were, and once for the candidate.
	if ran, _ := os.ReadFile(runs); len(ran) != 3 {
		t.Errorf("the command ran %d times", len(ran))
	}
}

func TestCommandLineContract(t *testing.T) {
	w := onPlainRemote(t, nil)
	good, bad, fenced := w.Epic("wc-1", nil), w.Epic("wc-2", files{"vault/key": "x"}), w.Epic("wc-3", files{"check.sh": "true\n"})
	run := func(code int, verb string, args ...string) world.Output {
		t.Helper()
		return w.Run(code, append([]string{verb, "--remote", w.Remote}, args...)...)
	}
	var verdicts []string
	for line := range strings.Lines(run(1, "check", "--json", good.Line(), bad.Line(), fenced.Line(), "EPIC wc-4 READY abc1234 pending", "hello").Stdout) {
		var verdict report.Verdict
		testkit.Must(t, json.Unmarshal([]byte(line), &verdict))
		verdicts = append(verdicts, string(verdict.Verdict))
		w.WantWords(line, `"merge":null`, `"findings":[`)
	}
	if !slices.Equal(verdicts, []string{"pass", "refused", "waiting", "refused", "refused"}) {
		t.Errorf("the verdicts are %q", verdicts)
	}
	w.WantWords(run(4, "land", "**"+good.Line()+"**\r", fenced.Line()).Stdout, "EPIC wc-1 LANDED "+string(good.SHA), "EPIC wc-3 WAITING")
	run(3, "land", "- "+good.Line())
	run(0, "check", "--scope", "vault/", bad.Line())
	run(2, "check", "--base", "other", good.Line())
	w.WantWords(w.Run(2, "check", "--json", "--remote", filepath.Join(w.Dir, "absent"), good.Line()).Stdout, `"error":`)

	approval := filepath.Join(w.Dir, "approval")
	testkit.Must(t, os.WriteFile(approval, []byte("EPIC wc-3 APPROVE "+fenced.SHA+"\r\n"), 0o600))
	run(0, "land", "--approval", approval, fenced.Line())
}

func TestCheckNeedsNoConfigAndLeavesTheCheckoutAlone(t *testing.T) {
	w := onPlainRemote(t, nil)
	epic := w.Epic("wc-3", nil)
	brief := filepath.Join(w.Dir, "brief.md")
	testkit.Must(t, os.WriteFile(brief, []byte("\ufeffEPIC wc-3: branch "+epic.Branch+", scope docs/, grants none\r\n"), 0o600))
	for _, c := range []struct {
		code int
		args []string
	}{
		{2, []string{"check"}},
		{0, []string{"check", "--scope", "src"}},
		{4, []string{"check", "--scope", "src", "--fence", "src/wc-3"}},
		{1, []string{"check", "--brief", brief}},
		{0, []string{"land", "--scope", "src"}},
		{0, []string{"key"}},
	} {
		cmd := w.Command(c.args...)
		if c.args[0] != "key" {
			cmd.Args = append(cmd.Args, epic.Line())
		}
		cmd.Dir = w.Work.Dir
		if out := w.Finished(cmd); out.Code != c.code {
			t.Errorf("%q exited %d, want %d:\n%s%s", c.args, out.Code, c.code, out.Stdout, out.Stderr)
		}
	}
	if status := w.Work.Run("status", "--porcelain", "--ignored"); status != "" || w.Work.ID("HEAD") != epic.SHA || !w.Holds(epic.SHA) {
		t.Errorf("the checkout changed, or nothing landed: %s", status)
	}
}
