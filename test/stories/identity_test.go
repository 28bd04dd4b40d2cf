package stories

import (
	"fmt"
	"path"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/server/status"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestRoleFollowsTheAccountAndNotItsName(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		name := w.Host.FreshUser(t, "erin")
		w.Configure(world.YAML{"owners": "[" + name + "]"})
		w.Serve()
		kept, shut := w.Open(w.Epic("wc-1", files{"check.sh": "true\n"})), w.Open(w.Epic("wc-2", files{".github/workflows/ci.yml": "x"}))
		w.Say(world.Carol, shut, "EPIC wc-2 GRANT .github/")
		w.Ready(kept)
		w.Ready(shut)
		w.Hears(shut, "WAITING", "fence")

		w.Host.RenameUser(t, name, name+"-married")
		w.Host.Register(t, name)
		w.Say(name, shut, approval(shut))
		w.Told(shut.Number, "has passed to another account")
		w.Say(name+"-married", kept, approval(kept))
		w.WantLanded(kept)
		w.WantOut(shut)

		accept := w.WantNeed(status.NeedNameTaken)
		if want := fmt.Sprintf("account_ids: {%q: %d}", name, w.Host.AccountID(t, name)); accept.Command != want {
			t.Fatalf("the admin is told to add %s, want %s", accept.Command, want)
		}
		w.WantWords(accept.Fix, "forges.hub")
		w.SetForge(accept.Command)
		w.Reload()
		w.Until("the need to go", func() bool { _, found := w.Need(status.NeedNameTaken); return !found })
		w.Say(name, shut, approval(shut))
		w.WantLanded(shut)
	})
}

func TestDeletedAccountApprovesNothing(t *testing.T) {
	onBoth(t, policy(world.YAML{"rules": `[{epic: "*", paths: ["**"], required_approvals: 1}]`}), func(t *testing.T, w *world.World) {
		owner := w.Host.FreshUser(t, "erin")
		w.AddWriter(t, owner)
		w.Configure(world.YAML{"owners": "[" + owner + "]"})
		w.StartPaused()
		fenced, reviewed := w.Open(w.Epic("wc-1", files{"check.sh": "true\n"})), w.Open(w.Epic("wc-2", nil))
		w.Say(owner, fenced, approval(fenced))
		w.Review(t, world.Bob, fenced.Number, forge.Approved, "fine")
		w.Review(t, owner, reviewed.Number, forge.Approved, "fine")
		for _, epic := range []*world.Epic{fenced, reviewed} {
			w.Ready(epic)
			w.Hears(epic, "QUEUED")
		}
		w.Host.DeleteUser(t, owner)
		w.Run(0, "resume")
		wantStopped(w, fenced, "WAITING fence")
		wantStopped(w, reviewed, "WAITING review")
	})
}

// waitForCI leaves #1 with a READY that lacks nothing but its check.
func waitForCI(w *world.World) *world.Epic {
	w.Configure(world.YAML{"required_checks": "[ci/test]"})
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	w.Hears(epic, "WAITING", "ci")
	return epic
}

// openAgain has Bob open #1 from the same sha, with a green check, in the repository that has the name now.
func openAgain(t *testing.T, w *world.World, epic *world.Epic) {
	w.Work.Run("push", "-q", "origin", "main", epic.Branch)
	w.OpenAs(world.Bob, epic, forgetest.PullOptions{})
	w.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Success)
}

func wantUntouched(t *testing.T, w *world.World, epic *world.Epic) {
	t.Helper()
	w.WantOut(epic)
	w.WantReplies(epic, 0)
	if pull, mark := w.Pull(t, epic.Number), w.Status(t, epic.SHA); !pull.Open || mark != "" {
		t.Fatalf("the new #%d is open: %t, and has the status %q", epic.Number, pull.Open, mark)
	}
}

// wantFreshStart makes sure that the new repository is paused, and that only a new READY lands there.
func wantFreshStart(t *testing.T, w *world.World, epic *world.Epic) {
	t.Helper()
	w.WantWords(w.WantNeed(status.NeedPaused).Message, "is another repository now", "landbot resume")
	wantUntouched(t, w, epic)
	w.Run(0, "resume", w.Name)
	wantOnlyANewReadyLands(t, w, epic)
}

func wantOnlyANewReadyLands(t *testing.T, w *world.World, epic *world.Epic) {
	t.Helper()
	w.Told(w.OpenIssue(t, world.Carol, "Plans", "EPIC wc-9 GRANT vault/"), "wc-9")
	wantUntouched(t, w, epic)
	w.Say(world.Carol, epic, epic.Line())
	w.WantWords(w.Trailer(w.WantLanded(epic), "Landing-By"), "carol")
	w.WantReplies(epic, 1)
}

// replaceByRenaming moves the repository aside, and puts the world on a new one under its name.
func replaceByRenaming(t *testing.T, w *world.World) (old forgetest.HostedRepo) {
	old = w.HostedRepo
	old.Rename(t, path.Base(w.Name)+"-old")
	w.HostedRepo = w.Host.NewRepo(t, forgetest.RepoOptions{})
	w.Rename(t, path.Base(w.Name))
	w.SendWebhooks(t, w.WebhookURL())
	w.Server = testkit.GitAt(t, w.GitDir())
	return old
}

func TestRecreatedRepositoryCarriesNothingOver(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		epic := waitForCI(w)
		w.Recreate(t)
		openAgain(t, w, epic)
		wantFreshStart(t, w, epic)
	})
}

func TestRepositoryThatTakesARenamedOnesNameCarriesNothingOver(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		epic := waitForCI(w)
		replaceByRenaming(t, w)
		openAgain(t, w, epic)
		wantFreshStart(t, w, epic)
	})
}

func TestReplyThatWasStillOwedStaysOutOfTheNewRepository(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"required_checks": "[ci/test]"}))
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	fake(w).Fail(githubtest.Fault{Method: "POST", Path: "/comments", Status: 502, Times: 1000})
	w.Ready(epic)
	w.WantEvent(life.EventWaiting)
	w.Stop()
	fake(w).Heal()
	w.Recreate(t)
	openAgain(t, w, epic)

	w.Clock.Skip(time.Minute)
	listing := failCalls(w, "/installation/repositories")
	w.Serve()
	w.Until("the listing to fail twice", func() bool { return listing.Load() >= 2 })
	w.Intercept(nil)
	wantFreshStart(t, w, epic)
}

func TestUnderAPatternEachRepositoryKeepsWhatIsItsOwn(t *testing.T) {
	t.Parallel()
	// The pattern would take in every other story's repository, so this one has a GitHub of its own.
	w := world.New(t, world.Options{Host: githubtest.New(t, githubtest.Options{}), Policy: world.YAML{"name": `"acme/*"`}})
	epic := waitForCI(w)
	old := replaceByRenaming(t, w)
	openAgain(t, w, epic)
	old.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Success)
	w.Until("the renamed repository to land its own", func() bool { return old.Pull(t, epic.Number).Merged })
	wantFreshStart(t, w, epic)

	w.Recreate(t)
	w.Work.Run("push", "-q", "origin", "main")
	epic = w.Epic("wc-4", nil)
	openAgain(t, w, epic)
	wantFreshStart(t, w, epic)
}
