package stories

import (
	"fmt"
	"testing"
	"time"

	"landbot/internal/life"
	"landbot/internal/server/status"
	"landbot/test/forgetest"
	"landbot/test/world"
)

func hasBranch(w *world.World, branch string) bool {
	return w.Server.Run("for-each-ref", "refs/heads/"+branch) != ""
}

func awaitDeleted(w *world.World, branch string) {
	w.Until(branch+" to be deleted", func() bool { w.Clock.Skip(time.Second); return !hasBranch(w, branch) })
}

func TestMergedBranchIsDeletedOnceNothingStandsOnIt(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.DeleteMergedBranches(t, true)
	w.Serve()
	lower, moved := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
	// A second pull request from each branch keeps it until the story goes on.
	w.Work.Run("push", "-q", "origin", "main:refs/heads/next")
	fromLower, _ := w.OpenPull(t, world.Alice, forgetest.PullOptions{Branch: lower.Branch, Base: "next"})
	fromMoved, _ := w.OpenPull(t, world.Alice, forgetest.PullOptions{Branch: moved.Branch, Base: "next"})
	w.Ready(moved)
	w.Ready(lower)
	w.WantLanded(moved)
	w.WantLanded(lower)
	w.Stop()
	if !hasBranch(w, lower.Branch) {
		t.Fatal("the branch of an open pull request was deleted")
	}
	more := w.Push(moved.Branch, files{"src/more": "x"})
	w.ClosePull(t, world.Alice, fromMoved)
	w.ClosePull(t, world.Alice, fromLower)
	w.Serve()
	awaitDeleted(w, lower.Branch)
	w.Clock.Skip(time.Minute)
	last, _ := landByServer(w, w.Epic("wc-3", nil))
	awaitDeleted(w, last.Branch)
	if !hasBranch(w, moved.Branch) || w.Server.ID(moved.Branch) != more {
		t.Error("a commit that never landed was lost")
	}
}

func TestFixAfterARevertBringsTheDeletedBranchBack(t *testing.T) {
	w := onGitea(t, world.Options{})
	w.DeleteMergedBranches(t, true)
	w.Serve()
	epic, merge := landByServer(w, w.Epic("wc-3", nil))
	awaitDeleted(w, epic.Branch)
	pushRevert(w, merge)
	w.Hears(epic, "REVERTED")
	w.Work.Run("checkout", "-q", epic.Branch)
	w.Work.Commit("the fix", files{"src/fix": "x"})
	landByServer(w, w.Finish("wc-3"))
	if !w.Has("src/wc-3") || !w.Has("src/fix") {
		t.Errorf("main has %q", w.Files(w.Main()))
	}
}

func TestCancelGivesItsReasonAsText(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	epic := w.Open(w.Epic("wc-3", files{"check.sh": "exit 1\n"}))
	w.Ready(epic)
	w.Hears(epic, "WAITING", "fence")
	w.Run(0, "cancel", "wc-3", "--reason", "ask @dave\n`closes #1`")
	const shown = "`` ask @dave `closes #1` ``"
	w.WantWords(w.Hears(epic, "WITHDRAWN"), shown)
	w.WantWords(w.WantEvent(life.EventWithdrawn).Message, shown)
	w.WantWords(w.WantState(epic, status.Cancelled).Reason, "ask @dave")
}

func TestGateAloneTestsWhatIsReadyOnGreen(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{
		"gate":  `{command: "test ! -e src/bad", sandbox: none, when: stale}`,
		"rules": `[{user: bob, paths: [src/], evidence_required: false, ready_on: green}]`,
	}))
	propose := func(name string, draft bool) *world.Epic {
		w.Start(name)
		epic := &world.Epic{Branch: name, SHA: w.Push(name, files{"src/" + name: "x"})}
		w.OpenAs(world.Bob, epic, forgetest.PullOptions{Title: name, Draft: draft})
		epic.ID = fmt.Sprintf("pr-%d", epic.Number)
		return epic
	}
	draft, bad := propose("draft", true), propose("bad", false)
	w.Serve()
	w.WantRefused(bad, "gate")
	w.Work.Run("mv", "src/bad", "src/good")
	mended := *bad
	mended.SHA = w.Push("bad", nil)
	w.WantLanded(&mended)
	w.WantReplies(bad, 2)
	w.WantReplies(draft, 0)
}
