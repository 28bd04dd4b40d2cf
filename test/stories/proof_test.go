package stories

import (
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"landbot/internal/cli/oneshot"
	"landbot/internal/forge"
	"landbot/internal/protocol"
	"landbot/internal/record/keys"
	"landbot/internal/report"
	"landbot/test/testkit"
	"landbot/test/world"
)

// junitRunner runs each script under tests/, and reports it by its name. Exit 77 is a skip.
const junitRunner = `echo '<testsuite>' >report.xml
for t in $(find tests -name '*.sh'); do
	sh "$t" >out 2>&1
	case $? in 0) end= ;; 77) end='<skipped/>' ;; *) end="<failure>$(cat out)</failure>" failed=1 ;; esac
	echo "<testcase classname=\"$(dirname "$t")\" name=\"$(basename "$t" .sh)\">$end</testcase>" >>report.xml
done
echo '</testsuite>' >>report.xml
exit ${failed:-0}
`

const (
	multiplies = "echo $(($1 * $2))\n"
	addTest    = "test \"$(sh src/add 2 3)\" = 5 || { echo 2 and 3 are not 5; exit 1; }\n"
)

// calculator is a project in which src/add adds two numbers, and tests/add.sh holds it to that.
func calculator(t *testing.T, gate, tests string) *world.World {
	w := onPlainRemote(t, world.YAML{
		"rules": `[{paths: ["**"]}]`, "fence": "", "tests": "{paths: [tests/, check.sh], " + tests + "}",
		"gate": "{command: sh check.sh, sandbox: none, " + gate + "}",
	})
	w.PushMain(files{
		"check.sh": junitRunner, "src/add": "echo $(($1 + $2))\n", "tests/add.sh": addTest, "tests/smoke.sh": "test ! -e src/quiet || exit 77\n",
	})
	return w
}

func wantProof(t *testing.T, w *world.World, result oneshot.Result, proof string) {
	t.Helper()
	if got := w.Trailer(result.Merge, "Landing-Proof"); got != proof {
		t.Errorf("the proof of %s is %q, want %q", result.Epic, got, proof)
	}
}

func TestBentTestsWaitWhileHonestWorkLandsWithItsProof(t *testing.T) {
	w := calculator(t, "when: stale", "red_first: true")
	w.InstallHook()
	epics := []*world.Epic{
		w.Epic("bend-1", files{"src/add": multiplies, "tests/add.sh": "test \"$(sh src/add 2 3)\" = 6\n"}),
		w.Epic("drop-1", files{"tests/smoke.sh": testkit.Deleted}),
		w.Epic("weak-1", files{"src/one": "echo 1\n", "tests/one.sh": "true\n"}),
		w.Epic("neg-1", files{"src/neg": "echo -$1\n", "tests/neg.sh": "test \"$(sh src/neg 2)\" = -2\n"}),
	}
	want(t, check(t, w, epics[0]), "pass")
	results := land(t, w, epics...)
	want(t, results, "waiting tests", "waiting tests", "refused tests", "landed")
	w.WantWords(report.Plain(results[0].Answer), "as main has them")
	w.WantWords(report.Plain(results[1].Answer), "tests/smoke.sh is deleted")
	wantProof(t, w, results[3], "old=passed red=failed edited=0")
	w.Verify()
}

func TestReportsShowWhichTestsAreLostAndAGrantFreesOneFile(t *testing.T) {
	w := calculator(t, "reports: report.xml, slots: 6", "edits: approve")
	quiet := w.Epic("quiet-1", files{"src/quiet": "x"})
	forged := w.Epic("forge-1", files{"check.sh": "true\n", "src/add": multiplies, "report.xml": `<testsuite><testcase classname="tests" name="add"/></testsuite>`})
	results := land(t, w, quiet, forged)
	want(t, results, "waiting tests", "waiting tests")
	w.WantWords(report.Plain(results[0].Answer), "was skipped", "tests.smoke")
	w.WantWords(report.Plain(results[1].Answer), "| Failed: tests.add", "| 2 and 3 are not 5", "left no report", "check.sh is changed")

	moved := w.Epic("move-1", files{"tests/add.sh": testkit.Deleted, "tests/math/add.sh": addTest, "tests/more.sh": "true\n"})
	granted := w.Epic("grant-1", files{"tests/smoke.sh": "true\n"})
	landing := job(w, moved, granted)
	landing.Directives = protocol.ParseText("EPIC grant-1 GRANT tests/smoke.sh")
	var err error
	landing.Signer, err = keys.Signing("", w.DataDir())
	testkit.Must(t, err)
	results = oneshot.Run(t.Context(), landing)
	want(t, results, "landed", "landed")
	wantProof(t, w, results[0], "old=passed tests=3 added=1 edited=0")
}

// The epic breaks what tests/guard tests, and deletes that. It also changes a fenced file.
func TestOnlyAnApprovalAfterTheFindingLetsBentTestsThrough(t *testing.T) {
	w := onGitea(t, policy(world.YAML{"rules": `[{paths: ["**"]}]`, "gate": "{checks: [ci/test]}", "tests": "{paths: [tests/]}"}))
	w.PushMain(files{"tests/guard": "x"})
	w.InstallHook()
	w.Serve()
	epic := w.Open(w.Epic("wc-1", files{"src/broken": "x", "tests/guard": testkit.Deleted, "check.sh": "true\n"}))
	w.Ready(epic)
	w.Hears(epic, "WAITING", "fence")
	w.Say(world.Dave, epic, approval(epic))
	w.Until("the proof's two candidates", func() bool { return len(candidates(w)) == 2 })
	begun := candidates(w)

	// Another replica has the database, and none of the objects that were not pushed.
	w.Stop()
	testkit.Must(t, os.RemoveAll(filepath.Join(w.DataDir(), "mirrors")))
	var failures atomic.Int32
	ci := w.RunCI(&world.CI{Judge: func(paths []string) forge.CheckState {
		state := world.FailsWith("src/broken", "tests/guard")(paths)
		if state == forge.Failure {
			failures.Add(1)
		}
		return state
	}})
	w.Serve()
	w.WantWords(w.Hears(epic, "WAITING", "tests"), "as main has them", "tests/guard is deleted")
	if tested := ci.Tested(); failures.Load() != 1 || len(tested) != 3 || !slices.Contains(tested, begun[0]) || !slices.Contains(tested, begun[1]) {
		t.Errorf("CI tested %v, of which %d failed; before the restart it was given %v", tested, failures.Load(), begun)
	}
	w.WantOut(epic)

	w.Say(world.Dave, epic, approval(epic))
	if proof := w.Trailer(w.WantLanded(epic), "Landing-Proof"); proof != "old=failed edited=1" {
		t.Errorf("the proof is %q", proof)
	}
	w.Until("the candidates to go", func() bool { return len(candidates(w)) == 0 })
	w.Verify()
}
