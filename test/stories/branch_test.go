package stories

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/server/status"
	"landbot/internal/store"
	"landbot/test/testkit"
	"landbot/test/world"
)

// wantEverywhere waits until the reply, `landbot status`, the events and `landbot wait` all give
// the epic this state. It returns the reply.
func wantEverywhere(t *testing.T, w *world.World, epic *world.Epic, state status.State) string {
	t.Helper()
	word, code := "REVERTED", 1
	if state == status.Landed {
		word, code = "LANDED", 0
	}
	reply := w.Hears(epic, word)
	w.WantState(epic, state)
	var newest life.EventKind
	w.Store(func(ctx context.Context, db *store.Store) error {
		events, err := db.RepoEvents(ctx, w.Name, 0, 10_000)
		for _, event := range events {
			if string(event.Epic) == epic.ID && event.SHA == epic.SHA {
				newest = event.Kind
			}
		}
		return err
	})
	if string(newest) != string(state) {
		t.Errorf("the newest event of %s is %q, want %s", epic.ID, newest, state)
	}
	wait := w.Command("wait", "--timeout", "30s", epic.URL)
	wait.Env = append(wait.Env, "LANDBOT_TOKEN="+github.Token(world.Alice))
	if out := w.Finished(wait); out.Code != code || !strings.Contains(out.Stdout, "EPIC "+epic.ID+" "+word) {
		t.Errorf("landbot wait exited %d, want %d and %s:\n%s%s", out.Code, code, word, out.Stdout, out.Stderr)
	}
	return reply
}

// pushRevert pushes a person's revert of a commit straight to main.
func pushRevert(w *world.World, commit object.ID) object.ID {
	w.Start("direct")
	w.Work.Run("revert", "--no-edit", "-m", "1", string(commit))
	w.Work.Run("push", "-q", "origin", "HEAD:main")
	return w.Work.ID("HEAD")
}

func landByServer(w *world.World, epic *world.Epic) (*world.Epic, object.ID) {
	w.Ready(w.Open(epic))
	return epic, w.WantLanded(epic)
}

func TestPersonsRevertIsFollowedThereAndBack(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"rules": `[{epic: "undo-*", paths: ["**"]}, {epic: "*", paths: [src/]}]`}))
	w.Serve()
	epic, merge := landByServer(w, w.Epic("wc-3", nil))
	revert := pushRevert(w, merge)
	w.WantWords(wantEverywhere(t, w, epic, status.Reverted), revert.Short())
	pushRevert(w, revert)
	wantEverywhere(t, w, epic, status.Landed)
	w.WantReplies(epic, 1)

	other, merge := landByServer(w, w.Epic("wc-4", nil))
	w.Start("claude/undo-1")
	w.Work.Run("revert", "--no-edit", "-m", "1", string(merge))
	revert = w.Work.ID("HEAD")
	undo, _ := landByServer(w, w.Finish("undo-1"))
	wantEverywhere(t, w, other, status.Reverted)
	w.WantState(undo, status.Landed)
	w.Start("claude/undo-2")
	w.Work.Run("revert", "--no-edit", string(revert))
	landByServer(w, w.Finish("undo-2"))
	wantEverywhere(t, w, other, status.Landed)
}

func TestRevertThatAWorkerUndidChangesNothing(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	epic, merge := landByServer(w, w.Epic("wc-1", nil))
	bystander := w.Open(w.Epic("wc-2", nil))
	w.Start("claude/wc-3")
	w.Work.Run("revert", "--no-edit", "-m", "1", string(merge))
	w.Work.Run("checkout", string(merge), "--", ".")
	w.Work.Commit("put it back, and work", files{"src/wc-3": "x"})
	landByServer(w, w.Finish("wc-3"))

	w.Ready(bystander)
	w.WantLanded(bystander)
	wantEverywhere(t, w, epic, status.Landed)
	if reverts := w.Events(life.EventReverted); len(reverts) > 0 {
		t.Errorf("the log has %+v", reverts)
	}
}

// overrideKey makes a key, and has the config trust it for overrides.
func overrideKey(t *testing.T, w *world.World) (file string) {
	public, private, err := ed25519.GenerateKey(nil)
	testkit.Must(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	testkit.Must(t, err)
	file = filepath.Join(w.Dir, "override")
	testkit.Must(t, os.WriteFile(file, pem.EncodeToMemory(block), 0o600))
	key, err := ssh.NewPublicKey(public)
	testkit.Must(t, err)
	w.Configure(world.YAML{"override_keys": "[" + strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))) + "]"})
	return file
}

func TestRefusedShaThatLandsAnotherWayReadsLanded(t *testing.T) {
	w := onGitHub(t, world.Options{})
	key := overrideKey(t, w)
	w.Serve()
	overridden, byCommand := w.Open(w.Epic("wc-1", files{"vault/a": "x"})), w.Open(w.Epic("wc-2", files{"vault/b": "x"}))
	for _, epic := range []*world.Epic{overridden, byCommand} {
		w.Ready(epic)
		w.WantRefused(epic, "scope")
	}

	override := w.Command("override", "--key", key, "--reason", "it is urgent", "--repo", w.Name, string(overridden.SHA))
	override.Dir = w.Work.Dir
	if out := w.Finished(override); out.Code != 0 {
		t.Fatalf("the override failed: %+v", out)
	}
	wantEverywhere(t, w, overridden, status.Landed)
	merge := w.WantLanded(overridden)

	w.Configure(world.YAML{"rules": `[{epic: "*", paths: ["**"]}]`})
	want(t, land(t, w, byCommand), "landed")
	wantEverywhere(t, w, byCommand, status.Landed)
	w.WantLanded(byCommand)

	pushRevert(w, merge)
	wantEverywhere(t, w, overridden, status.Reverted)
	w.WantReplies(overridden, 1)
}

func TestRewindDropsALandingAndItsBriefHoldsAgain(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"rules": "[]"}))
	w.Serve()
	before, epic := w.Main(), w.Open(w.Epic("wc-3", nil))
	w.Say(world.Carol, epic, brief(epic.Branch, "src/"))
	w.Ready(epic)
	w.WantLanded(epic)
	w.Work.Run("push", "-q", "-f", "origin", string(before)+":refs/heads/main")
	w.WantWords(wantEverywhere(t, w, epic, status.Dropped), "no longer on the branch", "open a new pull request from the same branch")

	again := *epic
	landByServer(w, &again)
	w.WantState(epic, status.Landed)
}

func TestFixAfterARevertLandsAsPrintedOrOnTheMergedPullRequest(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"watch": watched}))
	w.SetCheck(t, world.Bob, w.Main(), "ci/main", forge.Success)
	w.Serve()
	for i, newPull := range []bool{true, false} {
		id := "wc-" + strconv.Itoa(i+1)
		epic, merge := landByServer(w, w.Epic(id, nil))
		w.SetCheck(t, world.Bob, merge, "ci/main", forge.Failure)
		w.WantWords(wantEverywhere(t, w, epic, status.Reverted), "Commit a fix on the same branch", "open a new pull request from that branch")
		w.SetCheck(t, world.Bob, w.Main(), "ci/main", forge.Success)

		w.Work.Commit("the fix", files{"src/fix-" + id: "x"})
		fix := w.Finish(id)
		time.Sleep(2500 * time.Millisecond) // two polls, which see the new head and the merged pull request
		if row := w.Overview().Epics[0]; !slices.Contains([]status.State{status.Reverted, status.Working}, row.State) {
			t.Errorf("while it is being fixed, its row is %+v", row)
		}
		fix.Number, fix.URL = epic.Number, epic.URL
		if newPull {
			w.Open(fix)
		}
		w.Ready(fix)
		w.SetCheck(t, world.Bob, w.WantLanded(fix), "ci/main", forge.Success)
		w.WantState(fix, status.Landed)
		if !w.Has("src/"+id) || !w.Has("src/fix-"+id) {
			t.Errorf("main has %q", w.Files(w.Main()))
		}
	}
}

func TestEmptyDatabaseDatesOldLandingsByGit(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	served, _ := landByServer(w, w.Epic("wc-1", nil))
	w.Stop()
	byCommand := w.Epic("wc-2", nil)
	want(t, land(t, w, byCommand), "landed")
	w.Forget()
	w.Clock.Skip(72 * time.Hour)
	w.Serve()

	wantDays := map[string]int{}
	for _, epic := range []*world.Epic{served, byCommand} {
		since := w.WantState(epic, status.Landed).Since
		merge := w.Merges(epic)[0]
		date, err := time.Parse(time.RFC3339, w.Server.Run("log", "-1", "--format=%cI", string(merge)))
		testkit.Must(t, err)
		wantDays[store.Day(date)]++
		landings := slices.DeleteFunc(w.Events(life.EventLanded), func(event life.Event) bool { return event.Commit != merge })
		if !since.Equal(date) || len(landings) != 1 || !landings[0].At.Equal(date) {
			t.Errorf("git dates %s at %s; it reads landed since %s, with the events %+v", epic.ID, date, since, landings)
		}
	}
	w.Store(func(ctx context.Context, db *store.Store) error {
		trends, err := status.LoadTrends(ctx, db.Reader, w.Overview().Repos, w.Clock.Now())
		for _, count := range trends.Days {
			if day := store.Day(count.Day); count.Landed != wantDays[day] {
				t.Errorf("the plot has %d landings on %s, want %d", count.Landed, day, wantDays[day])
			}
		}
		return err
	})
}
