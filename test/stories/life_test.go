package stories

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/recordtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

func brief(branch, scope string) string {
	return fmt.Sprintf("EPIC wc-3: branch %s, scope %s, grants none", branch, scope)
}

func TestWholeLifeOfAnEpic(t *testing.T) {
	onBoth(t, policy(world.YAML{"rules": "[]", "desk": "{file_issues: true}"}), func(t *testing.T, w *world.World) {
		w.InstallHook()
		w.Serve()
		thread := w.OpenIssue(t, world.Carol, "wc-3: count words", brief("claude/wc-3-words", "src/ (the counter), README.md"))
		w.WantWords(w.Told(thread, "reads the scope of wc-3"), "claude/wc-3-words", "README.md")

		w.Start("claude/wc-3-words")
		w.Work.Commit("work", files{"src/words": "x", "vault/spaces": "x"})
		epic := w.Open(w.Finish("wc-3", func(e *world.Evidence) { e.Handoff.Questions = []protocol.Question{{Text: "Which spaces count?"}} }))
		w.Say(world.Alice, epic, "EPIC wc-3 BLOCKED vault/spaces is outside my scope")
		card(t, w, "vault/spaces is outside my scope")
		w.Say(world.Alice, epic, "EPIC wc-3 GRANT vault/")
		w.Told(epic.Number, "changed nothing")
		w.Say(world.Carol, epic, "EPIC wc-3 GRANT vault/spaces")
		w.Told(epic.Number, "grants  vault/spaces")
		w.Ready(epic)
		w.WantLanded(epic)

		question := card(t, w, "Which spaces count?")
		if gitea, real := w.HostedRepo.(*giteatest.Repo); real {
			var labels []struct{ Name string }
			gitea.Call(t, world.Dave, "GET", "/labels", nil, &labels)
			if !slices.Contains(labels, struct{ Name string }{"answered"}) {
				t.Errorf("the owner can pick only from %v", labels)
			}
		}
		w.Comment(t, world.Dave, question, "Every Unicode space.")
		w.AddLabel(t, world.Dave, question, "answered")
		w.Told(epic.Number, "Every Unicode space.")

		w.Start("claude/wc-3-unicode")
		w.Work.Commit("work", files{"src/unicode": "x"})
		second := w.Open(w.Finish("wc-3"))
		w.Ready(second)
		w.WantWords(w.WantRefused(second, "scope"), "No rule and no brief")
		w.Say(world.Carol, second, "EPIC wc-3: branch claude/wc-3-unicode, scope as before, grants none")
		w.Ready(second)
		w.WantLanded(second)
		w.Verify()
	})
}

// card waits for an issue that holds the words.
func card(t *testing.T, w *world.World, words string) (number int) {
	t.Helper()
	w.Until("a card about "+words, func() bool {
		issues := w.Issues(t)
		at := slices.IndexFunc(issues, func(issue forge.Issue) bool { return strings.Contains(issue.Body.Body, words) })
		if at >= 0 {
			number = issues[at].Number
		}
		return at >= 0
	})
	return number
}

func TestBriefBindsItsBranchAndKeepsWithinTheLimit(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"brief_limit": "[src/]"}))
	w.Serve()
	beyond, elsewhere := w.Open(w.Epic("wc-3", files{"vault/key": "x"})), w.Open(w.Epic("wc-3", nil))
	w.Say(world.Carol, beyond, brief(beyond.Branch, "src/ vault/"))
	w.Told(beyond.Number, "brief_limit")
	w.Ready(beyond)
	w.Ready(elsewhere)
	w.WantWords(w.WantRefused(beyond, "scope"), "beyond what any brief")
	w.WantWords(w.WantRefused(elsewhere, "scope"), "The brief is for the branch")
}

func TestApprovalIsAnOwnersAndHoldsForOneSha(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	approve := func(user string, epic *world.Epic) {
		w.Say(user, epic, fmt.Sprintf("EPIC %s APPROVE %s", epic.ID, epic.SHA))
	}
	own := w.OpenAs(world.Dave, w.Epic("wc-1", files{"check.sh": "own\n"}), forgetest.PullOptions{})
	w.Say(world.Dave, own, own.Line())
	approve(world.Dave, own)
	w.Told(own.Number, "Nobody approves their own")

	epic := w.Open(w.Epic("wc-2", files{"check.sh": "true\n"}))
	approve(world.Dave, epic)
	w.Work.Commit("more", files{"check.sh": "exit 0 # always\n"})
	epic.SHA = w.Finish("wc-2").SHA
	w.Say(world.Carol, epic, epic.Line())
	approve(world.Carol, epic)
	w.Told(epic.Number, "counts only from an owner")
	w.Hears(epic, "WAITING", "fence")
	approve(world.Dave, epic)
	w.WantWords(w.Trailer(w.WantLanded(epic), "Landing-Approval"), "by=dave url=")
	w.WantOut(own)
}

func TestWithOwnerKeysOnlyASignatureCounts(t *testing.T) {
	key := recordtest.NewKey(t)
	public := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key.PublicKey())))
	w := onGitHub(t, policy(world.YAML{"owners": "[alice, dave]", "owner_keys": "[" + public + "]"}))
	w.Serve()
	epic, widened := w.Open(w.Epic("wc-1", files{"check.sh": "true\n"})), w.Open(w.Epic("wc-3", files{"vault/key": "x"}))
	sign := func(repo string) string {
		signature, err := record.SignApproval(key, repo, epic.ID, epic.SHA)
		testkit.Must(t, err)
		return fmt.Sprintf("EPIC %s APPROVE %s SIG %s", epic.ID, epic.SHA, signature)
	}
	w.Ready(epic)
	w.Say(world.Dave, epic, fmt.Sprintf("EPIC %s APPROVE %s", epic.ID, epic.SHA))
	w.Say(world.Dave, epic, sign("acme/another"))
	w.Told(w.OpenIssue(t, world.Alice, "my own brief", brief(widened.Branch, "vault/")), "reads the scope")
	w.Ready(widened)
	w.WantRefused(widened, "scope")
	w.Hears(epic, "WAITING", "fence")

	w.Say(world.Alice, epic, sign(w.Name))
	w.WantWords(w.Trailer(w.WantLanded(epic), "Landing-Approval"), "sig=")
}

func TestOwnerClearsAFalseAlarm(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	epic := w.Open(w.Epic("wc-3", files{"src/fixture": "token = " + fakeToken() + "\n"}))
	w.Ready(epic)
	w.WantRefused(epic, "secrets")
	w.Say(world.Dave, epic, "EPIC wc-3 APPROVE "+string(epic.SHA))
	w.WantLanded(epic)
	w.WantReplies(epic, 1)
}

func TestPeopleAndDependencyBotsHaveAWayIn(t *testing.T) {
	onBoth(t, policy(world.YAML{"required_checks": "[ci/test]", "rules": `[{user: bob, paths: [go.mod], evidence_required: false, ready_on: green}, ` +
		`{user: carol, paths: ["**"], evidence_required: false, ready_on: approval}]`}), func(t *testing.T, w *world.World) {
		w.Serve()
		propose := func(user, path string) *world.Epic {
			w.Start(user + "/" + path)
			epic := &world.Epic{Branch: user + "/" + path, SHA: w.Push(user+"/"+path, files{path: "new\n"})}
			w.OpenAs(user, epic, forgetest.PullOptions{Title: "Update " + path})
			w.SetCheck(t, world.Dave, epic.SHA, "ci/test", forge.Success)
			epic.ID = fmt.Sprintf("pr-%d", epic.Number)
			return epic
		}
		typo, overreach, update := propose(world.Carol, "README.md"), propose(world.Bob, "Makefile"), propose(world.Bob, "go.mod")
		w.Review(t, world.Stranger, typo.Number, forge.Approved, "fine")
		w.WantLanded(update)
		w.WantRefused(overreach, "scope")
		w.WantOut(typo)
		w.Review(t, world.Dave, typo.Number, forge.Approved, "fine")
		w.WantWords(w.Trailer(w.WantLanded(typo), "Landing-By"), "dave")
		w.WantReplies(overreach, 1)
	})
}

func TestEpicStopsAfterMaxReturnsUntilALeadSpeaks(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"desk": "{max_returns: 2}"}))
	w.Serve()
	epic := w.Open(w.Epic("wc-3", files{"vault/key": "x"}))
	for returns := 1; returns <= 2; returns++ {
		w.Ready(epic)
		w.Until("a refusal", func() bool { return len(w.Events(life.EventRefused)) == returns })
	}
	w.WantEvent(life.EventStopped)
	w.Work.Commit("corrected", files{"vault/key": testkit.Deleted, "src/a": "x"})
	epic.SHA = w.Finish("wc-3").SHA
	w.Ready(epic)
	w.Hears(epic, "WAITING", "desk")
	w.Say(world.Carol, epic, epic.Line())
	w.WantLanded(epic)
}

func TestQuietPullRequestCountsAsReadyUnlessBlocked(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"ready_after_quiet": "10m"}))
	w.Serve()
	blocked, outside, quiet := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", files{"vault/key": "x"})), w.Open(w.Epic("wc-3", nil))
	w.Say(world.Alice, blocked, "EPIC wc-1 BLOCKED on a decision")
	w.WantEvent(life.EventBlocked)
	w.WantOut(quiet)
	w.Until("the quiet to be long enough", func() bool { w.Clock.Skip(10 * time.Minute); return w.Holds(quiet.SHA) })
	w.WantLanded(quiet)
	w.WantRefused(outside, "scope")
	w.WantReplies(blocked, 0)
	w.WantOut(blocked)
}

func TestForkCannotPassForTheBriefsBranch(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	w.Told(w.OpenIssue(t, world.Carol, "wc-3", brief("claude/wc-3", "vault/")), "reads the scope")
	w.Start("claude/wc-3")
	w.Work.Commit("work", files{"vault/key": "x"})
	epic := w.Record("wc-3")
	w.Work.Run("push", "-q", w.Fork(t, world.Alice), epic.Branch)
	w.Ready(w.OpenAs(world.Alice, epic, forgetest.PullOptions{FromFork: true}))
	w.WantRefused(epic, "scope")
}

func TestNewApprovalAsksAgainAfterARefusal(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"required_checks": "[ci/test]", "rules": `[{user: bob, paths: ["**"], evidence_required: false, ready_on: approval}]`}))
	w.Serve()
	w.Start("typo")
	typo := w.OpenAs(world.Bob, &world.Epic{Branch: "typo", SHA: w.Push("typo", files{"README.md": "fixed\n"})}, forgetest.PullOptions{Title: "Typo"})
	typo.ID = fmt.Sprintf("pr-%d", typo.Number)
	w.SetCheck(t, world.Carol, typo.SHA, "ci/test", forge.Failure)
	w.Review(t, world.Dave, typo.Number, forge.Approved, "fine")
	w.WantRefused(typo, "ci")
	w.SetCheck(t, world.Carol, typo.SHA, "ci/test", forge.Success)
	forgetest.NextSecond()
	w.Review(t, world.Dave, typo.Number, forge.Approved, "again")
	w.WantLanded(typo)
}
