package stories

import (
	"database/sql"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/server/status"
	"landbot/internal/store"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

// failCalls answers 502 to the service's calls whose path has this part, and counts them.
func failCalls(w *world.World, part string) *atomic.Int64 {
	var failed atomic.Int64
	w.Intercept(func(call *http.Request) int {
		if !strings.Contains(call.URL.Path, part) {
			return 0
		}
		failed.Add(1)
		return http.StatusBadGateway
	})
	return &failed
}

func TestFailedLookupKeepsTheRunAndTheReply(t *testing.T) {
	w := onGitHub(t, gated("slots: 1"))
	w.Configure(world.YAML{"coordinators": "[" + github.Team(t, "leads", world.Carol) + "]"})
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.AddLabel(t, world.Carol, epic.Number, "priority")
	w.Ready(epic)
	candidate, queued := candidateWith(w, "src/wc-3"), w.Hears(epic, "QUEUED")

	for _, lookup := range []string{"/events", "/teams/"} {
		failed := failCalls(w, lookup)
		// Both answers are kept for a while: until the pull request changes, and for a minute.
		forgetest.NextSecond()
		w.Say(world.Alice, epic, "Still here.")
		w.Clock.Skip(2 * time.Minute)
		w.Until("failures of "+lookup, func() bool { return failed.Load() >= 3 })
		if !slices.Contains(candidates(w), candidate) || !slices.Equal(w.Replies(epic.Number), []string{queued}) {
			t.Fatalf("after %s failed, the candidates are %v and the replies %q", lookup, candidates(w), w.Replies(epic.Number))
		}
	}
	w.Intercept(nil)
	w.SetCheck(t, world.Bob, candidate, "ci/test", forge.Success)
	w.WantWords(w.Trailer(w.WantLanded(epic), "Landing-Tested"), string(candidate))
}

func TestRepositoryThatVanishesAsMainMovesStillGetsItsReply(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.StartPaused()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	w.Hears(epic, "QUEUED")
	var denied atomic.Int64
	w.Intercept(func(call *http.Request) int {
		if !strings.Contains(call.URL.Path, "/repos/") || !w.Holds(epic.SHA) {
			return 0
		}
		denied.Add(1)
		return http.StatusNotFound
	})
	w.Run(0, "resume")
	w.Until("the first 404", func() bool { return denied.Load() > 0 })
	w.Hide(t, true)
	w.Intercept(nil)
	w.WantNeed(status.NeedFailing)
	time.Sleep(2 * time.Second) // for the repository to drop out of a listing too
	w.Hears(epic, "QUEUED")

	w.Hide(t, false)
	w.WantLanded(epic)
	w.WantReplies(epic, 1)
	w.Until("the status", func() bool { return w.Status(t, epic.SHA) == forge.Success })
}

func TestFailingPollLeavesWebhooksHeardAndLandsNothing(t *testing.T) {
	w := onGitHub(t, world.Options{})
	good, cancelled, bad := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil)), w.Open(w.Epic("wc-3", files{"vault/key": "x"}))
	fake(w).Fail(githubtest.Fault{Method: "GET", Path: "/issues/comments", Status: http.StatusBadGateway, Times: 100_000})
	w.Serve()
	w.Ready(good)
	w.Ready(cancelled)
	w.Ready(bad)
	w.Say(world.Alice, cancelled, "EPIC wc-2 CANCEL")
	w.Hears(cancelled, "WITHDRAWN")
	w.WantRefused(bad, "scope")
	w.WantNeed(status.NeedFailing)
	w.WantOut(good)

	fake(w).Heal()
	w.WantLanded(good)
	w.WantOut(cancelled)
}

func TestCancelOutlastsAStoreThatCannotReadTexts(t *testing.T) {
	w := onGitHub(t, deaf())
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	fake(w).Age(time.Minute)
	w.StartPaused()
	w.Hears(epic, "QUEUED")
	db, err := sql.Open("sqlite", "file:"+store.SQLitePath(w.DataDir())+"?_pragma=busy_timeout(30000)")
	testkit.Must(t, err)
	defer func() { testkit.Must(t, db.Close()) }()
	renameTable := func(from, to string) {
		_, err := db.ExecContext(t.Context(), "ALTER TABLE "+from+" RENAME TO "+to)
		testkit.Must(t, err)
	}

	renameTable("texts", "mislaid")
	w.Say(world.Alice, epic, "EPIC wc-3 CANCEL")
	time.Sleep(4 * time.Second) // so that the poll may move its cursor past the CANCEL
	w.Run(0, "resume")
	w.Until("the failure to be logged", func() bool { return strings.Contains(w.Log(), "no such table: texts") })
	w.WantOut(epic)
	renameTable("mislaid", "texts")
	wantStopped(w, epic, "WITHDRAWN")
}

func TestRedPushOutlastsARevertThatFails(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"watch": watched}))
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	merge := w.WantLanded(epic)
	lift := declinePath(t, w, "refs/heads/main", "README.md")
	w.SetCheck(t, world.Bob, merge, "ci/main", forge.Failure)
	w.WantNeed(status.NeedFailing)
	lift()
	w.Hears(epic, "REVERTED")
}

func TestPanicInOneRepositoryStopsNoOther(t *testing.T) {
	t.Parallel()
	host := githubtest.New(t, githubtest.Options{})
	w := world.New(t, world.Options{Host: host, Policy: world.YAML{"name": `"acme/*"`}})
	cursed := host.NewRepo(t, forgetest.RepoOptions{})
	w.Work.Run("push", "-q", cursed.CloneURL(world.Alice), "main")
	w.Intercept(func(call *http.Request) int {
		if strings.Contains(call.URL.Path, cursed.Name()+"/") {
			panic("a fault in landbot")
		}
		return 0
	})
	w.Serve()
	if need := w.WantNeed(status.NeedFailing); need.Repo != cursed.Name() || !strings.Contains(need.Message, "a fault in landbot") {
		t.Errorf("the admin is told %+v", need)
	}
	w.Settle()
	w.WantEvent(life.EventLanded)

	w.Intercept(nil)
	w.Until("the other to recover", func() bool { _, failing := w.Need(status.NeedFailing); return !failing })
}
