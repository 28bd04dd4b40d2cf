package stories

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"landbot/internal/bot/followup"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/world"
)

func TestMissedEventsAreFoundByThePoll(t *testing.T) {
	onBoth(t, world.Options{NoWebhooks: true, Policy: world.YAML{"required_checks": "[ci/test]"}}, func(t *testing.T, w *world.World) {
		epic, cancelled := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
		w.SetCheck(t, world.Bob, cancelled.SHA, "ci/test", forge.Success)
		w.Ready(epic)
		w.Ready(cancelled)
		time.Sleep(3 * time.Second) // so that the READY is ripe before the CANCEL is
		w.Say(world.Alice, cancelled, "EPIC wc-2 CANCEL")
		w.Serve()
		w.Hears(epic, "WAITING", "ci")
		w.Stop()
		w.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Success)
		w.Serve()
		w.WantLanded(epic)
		w.WantReplies(epic, 1)
		w.Hears(cancelled, "WITHDRAWN")
		w.WantOut(cancelled)
	})
}

func TestEditWithoutItsWebhookNeedsAFreshComment(t *testing.T) {
	w := onGitHub(t, world.Options{NoWebhooks: true})
	epic := w.Open(w.Epic("wc-3", nil))
	comment := w.Say(world.Alice, epic, "Nearly there.")
	fake(w).Age(time.Minute)
	w.EditComment(t, world.Bob, comment, epic.Line())
	fake(w).Age(2 * life.Lag)
	w.Serve()
	w.WantWords(w.WantRefused(epic, "author"), "fresh comment")
}

func TestReplayedRefusalStandsEvenWithTheDatabaseGone(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		w.Serve()
		refused, landed := w.Open(w.Epic("wc-1", files{"vault/key": "x"})), w.Open(w.Epic("wc-2", nil))
		w.Ready(refused)
		w.Ready(landed)
		reply := w.WantRefused(refused, "scope")
		w.WantLanded(landed)

		w.Stop()
		w.Forget()
		w.Configure(world.YAML{"rules": `[{epic: "*", paths: ["**"]}]`})
		w.Serve()
		w.Until("the old READY to be heard again", func() bool { return len(w.Events("refused")) == 1 })
		w.Settle()
		w.WantOut(refused)
		w.WantReplies(landed, 1)
		if replies := w.Replies(refused.Number); len(replies) != 1 || replies[0] != reply {
			t.Errorf("the replies are now %q", replies)
		}
	})
}

func TestLateDoubledAndReorderedWebhooksChangeNothing(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"required_checks": "[ci/test]"}))
	fake(w).Deliver(githubtest.Delivery{Late: 300 * time.Millisecond, Doubled: true, Reordered: true})
	w.Serve()
	kept, dropped := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
	w.Say(world.Alice, kept, "EPIC wc-1 BLOCKED on nothing")
	w.Ready(kept)
	w.Ready(dropped)
	w.Say(world.Alice, dropped, "PAUSED wc-2 "+string(dropped.SHA))
	w.Hears(dropped, "WITHDRAWN")
	w.SetCheck(t, world.Bob, dropped.SHA, "ci/test", forge.Success)
	w.SetCheck(t, world.Bob, kept.SHA, "ci/test", forge.Success)
	w.WantLanded(kept)
	w.WantReplies(kept, 1)
	w.WantReplies(dropped, 1)
	w.WantOut(dropped)
}

func TestLandbotDoesNotTalkToItself(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	epic := w.Open(w.Epic("wc-3", files{"check.sh": "true\n"}))
	w.Ready(epic)
	w.WantWords(w.Hears(epic, "WAITING", "fence"), "EPIC wc-3 APPROVE "+string(epic.SHA))
	w.Settle()
	w.WantOut(epic)
	w.WantReplies(epic, 1)
}

func TestChangedRequestsAreVoid(t *testing.T) {
	onBoth(t, policy(world.YAML{"required_checks": "[ci/test]"}), func(t *testing.T, w *world.World) {
		w.Work.Run("push", "-q", "origin", "main:other")
		w.Serve()
		changes := map[*world.Epic]func(*world.Epic){
			w.Open(w.Epic("wc-1", nil)): func(e *world.Epic) { w.ClosePull(t, world.Alice, e.Number) },
			w.Open(w.Epic("wc-2", nil)): func(e *world.Epic) { w.MakeDraft(t, world.Alice, e.Number) },
			w.Open(w.Epic("wc-3", nil)): func(e *world.Epic) { w.Retarget(t, world.Alice, e.Number, "other") },
			w.Open(w.Epic("wc-4", nil)): func(e *world.Epic) { w.Push(e.Branch, files{"src/late": "x"}) },
		}
		for epic, change := range changes {
			w.Ready(epic)
			w.Hears(epic, "WAITING", "ci")
			change(epic)
			w.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Success)
		}
		for epic := range changes {
			w.WantRefused(epic, "head")
		}
	})
}

func TestReadyMayComeBeforeItsPush(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Work.Commit("more", files{"src/more": "x"})
	epic.SHA = w.Record("wc-3").SHA
	never := w.Open(w.Epic("wc-4", nil))
	never.SHA = w.Record("wc-4").SHA
	w.Ready(epic)
	w.Ready(never)
	w.Settle()
	w.WantReplies(epic, 0)

	w.Work.Run("push", "-q", "origin", epic.Branch)
	w.WantLanded(epic)
	w.Clock.Skip(life.Lag)
	w.WantRefused(never, "head")
}

func TestCheckRerunIsReadAgainBeforeThePush(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"required_checks": "[ci/test]"}))
	w.Serve()
	epic := w.Open(w.Epic("wc-3", files{"check.sh": "true\n"}))
	w.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Success)
	w.Ready(epic)
	w.Hears(epic, "WAITING", "fence")

	fake(w).Deliver(githubtest.Delivery{Dropped: true})
	w.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Pending)
	w.Say(world.Dave, epic, "EPIC wc-3 APPROVE "+string(epic.SHA))
	w.Hears(epic, "WAITING", "ci")
	w.WantOut(epic)
}

func TestBranchResetToMainHasNothingToLand(t *testing.T) {
	w := onGitHub(t, world.Options{})
	epic, before := w.Open(w.Epic("wc-3", nil)), w.Main()
	w.Work.Run("push", "-q", "-f", "origin", string(before)+":refs/heads/"+epic.Branch)
	epic.SHA = before
	w.Serve()
	w.Ready(epic)
	w.WantWords(w.Hears(epic, "REFUSED", "merge"), "nothing to land")
	if w.Main() != before {
		t.Error("main moved")
	}
}

func TestStackedPullRequestWaitsAndNoBranchIsDeleted(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		w.Serve()
		lower := w.Open(w.Epic("wc-1", nil))
		w.Work.Run("checkout", "-q", "-b", "claude/upper")
		w.Work.Commit("on top", files{"src/upper": "x"})
		upper := w.Open(w.Finish("wc-2"))
		w.Ready(upper)
		w.Hears(upper, "WAITING", "head")
		w.Ready(lower)
		w.WantLanded(lower)
		w.WantLanded(upper)
		if w.Server.ID(lower.Branch) != lower.SHA {
			t.Error("the lower branch moved")
		}
	})
}

func TestPoisonEntryIsSetAsideAndNeverBlamed(t *testing.T) {
	w := onGitHub(t, world.Options{})
	lift := declinePath(t, w, "refs/heads/main", "src/wc-1")
	poison, innocent := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
	w.Ready(poison)
	w.Ready(innocent)
	w.Serve()
	w.WantLanded(innocent)
	w.Hears(poison, "WAITING", "retry")
	lift()
	w.WantLanded(poison)
	w.WantReplies(poison, 1)
}

func TestRateLimitsAndLostAnswersOnlyDelay(t *testing.T) {
	t.Parallel()
	// A limit holds for a whole installation, so this story has a GitHub of its own.
	w := world.New(t, world.Options{Host: githubtest.New(t, githubtest.Options{})})
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	fake(w).Fail(githubtest.Fault{Path: "/reviews", Status: http.StatusTooManyRequests, RetryAfter: time.Second, Times: 2})
	fake(w).Fail(githubtest.Fault{Method: "POST", Path: "/check-runs", Status: http.StatusForbidden, RetryAfter: time.Second})
	fake(w).Fail(githubtest.Fault{Method: "POST", Path: "/comments", Status: http.StatusBadGateway, AfterEffect: true})
	w.Ready(epic)
	w.WantLanded(epic)
	w.Until("the status", func() bool { return w.Status(t, epic.SHA) == forge.Success })
	w.Settle()
	w.WantReplies(epic, 1)
	if left := fake(w).Heal(); left > 0 {
		t.Errorf("%d faults were never met", left)
	}
}

func TestPullRequestThatGitHubNeverMarksIsClosed(t *testing.T) {
	w := onGitHub(t, world.Options{})
	fake(w).MarkMergedAfter(githubtest.Never)
	w.Serve()
	epic := w.OpenAs(world.Alice, w.Epic("wc-3", nil), forgetest.PullOptions{})
	w.Ready(epic)
	w.Hears(epic, "LANDED")
	w.Clock.Skip(followup.MarkPatience)
	reply := w.Told(epic.Number, "landbot closed it")
	w.WantReplies(epic, 1)
	if w.Pull(t, epic.Number).Open || !strings.HasSuffix(reply, string(w.Main())) {
		t.Errorf("it is still open, or its reply lost its last line:\n%s", reply)
	}
}
