package stories

import (
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/test/testkit"
	"landbot/test/world"
)

func gated(options string) world.Options {
	return policy(world.YAML{"gate": "{checks: [ci/test], " + options + "}"})
}

func candidates(w *world.World) (commits []object.ID) {
	for id := range strings.FieldsSeq(w.Server.Run("for-each-ref", "--format=%(objectname)", "refs/heads/landbot")) {
		commits = append(commits, object.ID(id))
	}
	return commits
}

// candidateWith waits for a candidate that has the path.
func candidateWith(w *world.World, path string) (found object.ID) {
	w.Until("a candidate with "+path, func() bool {
		all := candidates(w)
		at := slices.IndexFunc(all, func(commit object.ID) bool { return slices.Contains(w.Files(commit), path) })
		if at >= 0 {
			found = all[at]
		}
		return at >= 0
	})
	return found
}

func TestTwoGreenEpicsThatClashAreCaught(t *testing.T) {
	onBoth(t, gated("slots: 2"), func(t *testing.T, w *world.World) {
		w.InstallHook()
		ci := w.RunCI(&world.CI{Judge: world.FailsWith("src/wc-1", "src/wc-2")})
		first, second, third := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil)), w.Open(w.Epic("wc-3", nil))
		w.Serve()
		w.Ready(first)
		w.Ready(second)
		w.Ready(third)
		w.WantLanded(first)
		w.WantWords(w.WantRefused(second, "gate"), "ci/test failed")
		w.WantLanded(third)
		w.Until("stale candidates to go", func() bool { return len(candidates(w)) == 0 })
		w.Verify()

		tested := object.ID(strings.TrimPrefix(w.Trailer(w.Main(), "Landing-Tested"), "by=gate candidate="))
		if !slices.Contains(ci.Tested(), tested) || w.Server.ID(string(tested)+"^{tree}") != w.Server.ID("main^{tree}") {
			t.Errorf("main is not at the tree of a tested candidate (%s)", tested)
		}
	})
}

func TestCandidateNeverSatisfiesTheHookAndItsRunSurvives(t *testing.T) {
	w := onGitHub(t, gated("slots: 1"))
	w.InstallHook()
	w.Serve()
	first, second := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
	w.Ready(first)
	candidate := candidateWith(w, "src/wc-1")
	w.Work.Run("fetch", "-q", "origin", string(candidate))
	if out, err := w.Work.Try("push", "origin", string(candidate)+":refs/heads/main"); err == nil {
		t.Fatalf("the hook took a candidate: %s", out)
	}
	w.Ready(second)
	queued := w.Hears(second, "QUEUED")
	w.WantWords(queued, "position 2")
	w.Restart()
	w.SetCheck(t, world.Bob, candidate, "ci/test", forge.Success)
	w.WantLanded(first)
	candidateWith(w, "src/wc-2")
	if now := w.Hears(second, "QUEUED"); now != queued {
		t.Errorf("the queued reply was edited:\n%s", now)
	}
}

func TestMovingBaseIsTestedAgainAndMovingHeadNeverLands(t *testing.T) {
	w := onGitHub(t, gated("slots: 1"))
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	stale := candidateWith(w, "src/wc-3")
	w.PushMain(files{"src/direct": "x"})
	w.SetCheck(t, world.Bob, stale, "ci/test", forge.Success)
	fresh := candidateWith(w, "src/direct")
	w.WantOut(epic)

	w.Push(epic.Branch, files{"src/late": "x"})
	w.SetCheck(t, world.Bob, fresh, "ci/test", forge.Success)
	w.WantRefused(epic, "head")
}

func TestFencedChangeReachesNoCandidate(t *testing.T) {
	w := onGitHub(t, gated("slots: 4"))
	ci := w.RunCI(&world.CI{Judge: world.FailsWith("never")})
	w.Configure(world.YAML{"rules": `[{epic: "*", paths: ["**"]}]`})
	w.Serve()
	epic := w.Open(w.Epic("wc-3", files{".github/workflows/ci.yml": "x"}))
	w.Ready(epic)
	w.Hears(epic, "WAITING", "fence")
	w.Settle()
	for _, commit := range ci.Tested() {
		if slices.Contains(w.Files(commit), ".github/workflows/ci.yml") {
			t.Errorf("CI ran on the fenced change, in %s", commit)
		}
	}
}

func TestOnlyACoordinatorsLabelGivesPriority(t *testing.T) {
	w := onGitHub(t, gated("slots: 1"))
	w.Serve()
	first, pushy, urgent := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil)), w.Open(w.Epic("wc-3", nil))
	w.AddLabel(t, world.Alice, pushy.Number, "priority")
	w.AddLabel(t, world.Carol, urgent.Number, "priority")
	for i, epic := range []*world.Epic{first, pushy, urgent} {
		w.Ready(epic)
		w.WantWords(w.Hears(epic, "QUEUED"), []string{"position 1", "position 2", "position 1"}[i])
	}
}

func TestCheckThatNeverAppearsIsReportedAndBlamesNobody(t *testing.T) {
	w := onGitHub(t, gated("timeout: 1h"))
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	silent := candidateWith(w, "src/wc-3")
	w.Clock.Skip(2 * time.Hour)
	w.WantWords(w.WantEvent(life.EventGateRun).Message, "did not start")
	w.Until("the silent candidate to go", func() bool { return !slices.Contains(candidates(w), silent) })
	w.RunCI(&world.CI{Judge: world.FailsWith("never")})
	w.WantLanded(epic)
}

func TestServerReportsARedMainAndLandsItsFix(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"gate": `{command: "test -e src/fix", sandbox: none}`}))
	w.Serve()
	innocent, fix := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", files{"src/fix": "x"}))
	w.Ready(innocent)
	w.WantWords(w.Hears(innocent, "WAITING", "gate"), "on main itself")
	w.WantEvent(life.EventMainRed)
	w.Ready(fix)
	w.WantLanded(innocent)
	w.WantLanded(fix)
}

func TestFixForARedMainGetsPastABadEpic(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"gate": `{command: "test -e src/fix && test ! -e src/wc-1", sandbox: none}`}))
	w.Serve()
	bad, fix := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", files{"src/fix": "x"}))
	w.Ready(bad)
	w.Ready(fix)
	w.WantLanded(fix)
	w.WantRefused(bad, "gate")
}

func TestCandidateWhosePushFailedIsPushedAgain(t *testing.T) {
	w := onGitHub(t, gated("slots: 1"))
	lift := declinePath(t, w, "refs/heads/landbot/*", "src/wc-3")
	w.RunCI(&world.CI{Judge: world.FailsWith("never")})
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	w.Until("the failed push", func() bool { return strings.Contains(w.Log(), "declined the gate's candidate") })
	lift()
	w.WantLanded(epic)
}

func TestBrokenEnvironmentBlamesNobodyAcrossARestart(t *testing.T) {
	w := onGitHub(t, gated("slots: 1"))
	w.Serve()
	first, second := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
	w.Ready(first)
	w.SetCheck(t, world.Bob, candidateWith(w, "src/wc-1"), "ci/test", forge.Success)
	w.WantLanded(first)
	w.Ready(second)
	queued := w.Hears(second, "QUEUED")
	failing := candidateWith(w, "src/wc-2")
	w.SetCheck(t, world.Bob, failing, "ci/test", forge.Failure)
	w.Until("main's own candidate", func() bool { return len(candidates(w)) == 1 && candidates(w)[0] != failing })
	alibi := candidates(w)[0]
	w.Restart()
	if now := w.Hears(second, "QUEUED"); now != queued {
		t.Errorf("the suspect's reply was edited:\n%s", now)
	}
	w.SetCheck(t, world.Bob, alibi, "ci/test", forge.Failure)
	w.WantWords(w.Hears(second, "WAITING", "gate"), "on main itself")

	w.RunCI(&world.CI{Judge: world.FailsWith("never")})
	w.Clock.Skip(3 * time.Minute)
	w.WantLanded(second)
}

func TestRevertedShaIsTestedAfresh(t *testing.T) {
	w := onGitHub(t, gated("slots: 1"))
	w.Serve()
	epic := w.Open(w.Epic("wc-1", nil))
	w.Ready(epic)
	green := candidateWith(w, "src/wc-1")
	w.SetCheck(t, world.Bob, green, "ci/test", forge.Success)
	w.WantLanded(epic)
	w.Until("the candidate to go", func() bool { return len(candidates(w)) == 0 })
	revertByHand(w)

	w.Work.Run("push", "-q", "origin", string(epic.SHA)+":refs/heads/"+epic.Branch)
	w.Ready(w.Open(&world.Epic{ID: epic.ID, Branch: epic.Branch, SHA: epic.SHA}))
	if fresh := candidateWith(w, "src/wc-1"); fresh == green || w.Has("src/wc-1") {
		t.Error("the reverted sha went by its old run")
	}
}

func TestNextLandDeletesWhatAKilledOneLeft(t *testing.T) {
	w := onGitHub(t, gated("slots: 1"))
	epic := w.Open(w.Epic("wc-1", nil))
	killed := w.Command("land", epic.Line())
	testkit.Must(t, killed.Start())
	candidateWith(w, "src/wc-1")
	testkit.Must(t, killed.Process.Kill())
	_ = killed.Wait() // reports the kill

	w.RunCI(&world.CI{Judge: world.FailsWith("never")})
	w.Run(0, "land", epic.Line())
	if left := candidates(w); len(left) > 0 {
		t.Errorf("the candidates %s are left", left)
	}
}

func TestWatchRevertsALoneLandingByChecksThatRunOnlyOnMain(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"watch": watched, "gate": "{checks: [ci/test], slots: 1}"}))
	w.RunCI(&world.CI{Judge: world.FailsWith("never")})
	w.SetCheck(t, world.Bob, w.Main(), "ci/main", forge.Success)
	w.Serve()
	epic := w.Open(w.Epic("wc-1", nil))
	w.Ready(epic)
	w.SetCheck(t, world.Bob, w.WantLanded(epic), "ci/main", forge.Failure)
	w.Hears(epic, "REVERTED")
}
