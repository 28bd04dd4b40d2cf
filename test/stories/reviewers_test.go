package stories

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

// proposal is a pushed branch with no handoff.
func proposal(w *world.World, branch string) *world.Epic {
	w.Start(branch)
	return &world.Epic{Branch: branch, SHA: w.Push(branch, files{"src/" + branch: "new\n"})}
}

func proposeAs(w *world.World, user, branch string) *world.Epic {
	epic := w.OpenAs(user, proposal(w, branch), forgetest.PullOptions{Title: "Add a file"})
	epic.ID = fmt.Sprintf("pr-%d", epic.Number)
	return epic
}

// documentedRule is a policy with the rule that github.md gives for a user.
func documentedRule(t *testing.T, user string) world.YAML {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "admin", "github.md"))
	testkit.Must(t, err)
	rule := regexp.MustCompile(`\{user: ` + user + `, .*\}`).Find(page)
	if rule == nil {
		t.Fatalf("github.md has no rule for %s", user)
	}
	return world.YAML{"rules": "[" + string(rule) + "]"}
}

func TestOnlyARulesApproversLandAPullRequest(t *testing.T) {
	onBoth(t, policy(world.YAML{"rules": `[{user: bob, paths: [src/], evidence_required: false, ready_on: approval, approvers: [dave]}]`}), func(t *testing.T, w *world.World) {
		byAgent, byDave := proposeAs(w, world.Bob, "one"), proposeAs(w, world.Bob, "two")
		w.Review(t, world.Alice, byAgent.Number, forge.Approved, "fine")
		w.Review(t, world.Dave, byDave.Number, forge.Approved, "fine")
		w.Serve()
		w.WantLanded(byDave)
		w.WantReplies(byAgent, 0)
		w.Say(world.Carol, byAgent, byAgent.Line())
		w.WantWords(w.Hears(byAgent, "WAITING", "review"), "0 of the 1 approvals by its rule's approvers", "dave")
		w.WantOut(byAgent)
	})
}

func TestAnApproversApprovalMustStandAtTheLastLook(t *testing.T) {
	options := deaf()
	options.Policy = world.YAML{"rules": `[{paths: [src/], required_approvals: 1, approvers: ["helper[bot]"]}]`}
	w := onGitHub(t, options)
	epic := w.Open(w.Epic("wc-3", nil))
	w.Review(t, "helper[bot]", epic.Number, forge.Approved, "")
	w.Review(t, world.Bob, epic.Number, forge.Approved, "")
	w.Ready(epic)
	fake(w).Age(time.Minute)
	w.StartPaused()
	w.Hears(epic, "QUEUED")
	w.Review(t, "helper[bot]", epic.Number, forge.Dismissed, "")
	w.Run(0, "resume")
	wantStopped(w, epic, "WAITING review")
}

func TestCopilotsWorkLandsOnTheApprovalOfSomeoneElse(t *testing.T) {
	w := onGitHub(t, policy(documentedRule(t, githubtest.Copilot)))
	epic := proposal(w, "copilot/fix-1")
	epic.Number, epic.URL = fake(w).AskCopilot(t, world.Carol, epic.Branch)
	epic.ID = fmt.Sprintf("pr-%d", epic.Number)
	fake(w).MarkReady(t, world.Carol, epic.Number)
	w.Review(t, world.Carol, epic.Number, forge.Approved, "")
	w.Say(world.Carol, epic, epic.Line())
	w.Serve()
	w.WantWords(w.Hears(epic, "WAITING", "review"), "The approval by carol does not count")

	w.Review(t, "helper[bot]", epic.Number, forge.ChangesRequested, "")
	w.Review(t, world.Dave, epic.Number, forge.Approved, "")
	w.Told(epic.Number, "A request for changes by")
	w.WantOut(epic)
	w.Review(t, "helper[bot]", epic.Number, forge.Approved, "")
	w.WantLanded(epic)
}

func TestAPersonsPullRequestForClaudesBranchLandsOnApproval(t *testing.T) {
	w := onGitHub(t, policy(documentedRule(t, world.Alice)))
	epic := proposeAs(w, world.Alice, "claude/issue-7")
	w.Serve()
	w.Say("claude[bot]", epic, epic.Line())
	w.WantRefused(epic, "author")
	forgetest.NextSecond()
	w.Review(t, world.Dave, epic.Number, forge.Approved, "")
	w.WantLanded(epic)
}

func TestABranchMustBeUpToDateUnlessAGateTestsIt(t *testing.T) {
	play := func(t *testing.T, options world.Options) (*world.World, *world.Epic) {
		w := onGitHub(t, options)
		epic := w.Open(w.Epic("wc-3", nil))
		w.PushMain(files{"src/later": "x"})
		fake(w).SetRules(t, "strict", "main", `[{"type": "required_status_checks", "parameters":
			{"strict_required_status_checks_policy": true, "required_status_checks": [{"context": "lint"}]}}]`)
		w.SetCheck(t, world.Bob, epic.SHA, "lint", forge.Skipped)
		w.Serve()
		w.Ready(epic)
		return w, epic
	}
	t.Parallel()
	t.Run("no gate", func(t *testing.T) {
		w, epic := play(t, world.Options{})
		w.WantWords(w.WantRefused(epic, "head"), "git fetch origin && git merge origin/main")
		w.Work.Run("checkout", "-q", epic.Branch)
		w.Work.Run("fetch", "-q", "origin")
		w.Work.Run("merge", "-q", "--no-edit", "origin/main")
		epic.SHA = w.Finish("wc-3").SHA
		w.SetCheck(t, world.Bob, epic.SHA, "lint", forge.Success)
		w.Ready(epic)
		w.WantLanded(epic)
	})
	t.Run("a gate, though only for stale work", func(t *testing.T) {
		w, epic := play(t, gated("when: stale"))
		w.RunCI(&world.CI{Judge: world.FailsWith("absent")})
		w.WantWords(w.Trailer(w.WantLanded(epic), "Landing-Tested"), "by=gate")
	})
}
