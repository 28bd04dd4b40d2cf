package upgrade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/test/githubtest"
	"landbot/test/postgres"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestRequestsInMidQueueSurviveTheUpgrade(t *testing.T) {
	release, today := buildRelease(t), program(world.Landbot(t))
	for name, route := range map[string]struct{ onPostgres, restored bool }{
		"SQLite in place":          {},
		"PostgreSQL from a backup": {onPostgres: true, restored: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, release, today)
			s.emptyState(route.onPostgres)
			s.workWithTheRelease()
			s.DeleteComment(t, world.Dave, s.regrettedApproval)
			if route.restored {
				s.emptyState(route.onPostgres)
				today.run(t, s.World, s.Dir, "restore", backupFile)
			}
			s.carryOnToday()
			s.checkRecordsAndHook()
		})
	}
}

const backupFile = "release.zip"

// site is one repository that goes through the upgrade.
type site struct {
	*world.World
	t              *testing.T
	release, today program

	// The epics, named for where the release leaves them.
	landed, refused, withdrawn, testing, fenced, approved, regretted, granted *world.Epic

	candidate         object.ID // of the epic that is testing
	regrettedApproval int64     // the comment that is deleted while no landbot runs
	briefThread       int
}

func newSite(t *testing.T, release, today program) *site {
	w := world.New(t, world.Options{Host: githubtest.New(t, githubtest.Options{}), Policy: world.YAML{
		"rules": `[{epic: "wc-*", paths: [src/]}]`, "fence": "[src/fenced/]",
		"gate": "{checks: [ci/test], slots: 1}", "watch": "{checks: [ci/main], revert: true}",
	}})
	open := func(id, path string) *world.Epic { return w.Open(w.Epic(id, testkit.Files{path: id + "\n"})) }
	for _, refs := range []string{"refs/heads/main", "refs/heads/landbot"} {
		w.RunCI(&world.CI{Name: "ci/main", Refs: refs, Judge: world.FailsWith("src/breaks-main")})
	}
	return &site{
		World: w, t: t, release: release, today: today,
		landed: open("wc-1", "src/landed"), refused: open("wc-2", "vault/refused"), withdrawn: open("wc-3", "src/withdrawn"),
		testing: open("wc-4", "src/testing"), fenced: open("wc-5", "src/fenced/waits"), approved: open("wc-6", "src/fenced/approved"),
		regretted: open("wc-7", "src/fenced/regretted"), granted: open("br-1", "vault/granted"),
	}
}

// emptyState points the config at a new data_dir and a new database.
func (s *site) emptyState(onPostgres bool) {
	s.Set(world.YAML{"data_dir": fmt.Sprintf("%q", s.t.TempDir())})
	if onPostgres {
		s.Set(world.YAML{"database": postgres.URL(s.t)})
	}
}

func (s *site) approve(epic *world.Epic) int64 {
	return s.Say(world.Dave, epic, fmt.Sprintf("EPIC %s APPROVE %s", epic.ID, epic.SHA))
}

// candidates lists the commits that landbot wants tested.
func (s *site) candidates() []string {
	return strings.Fields(s.Server.Run("for-each-ref", "--format=%(objectname)", "refs/heads/landbot"))
}

func (s *site) workWithTheRelease() {
	s.release.run(s.t, s.World, s.Dir, "hook", "install", s.Server.Dir)
	// This CI leaves every tree with wc-4's work unanswered, so the queue stands still behind it.
	s.RunCI(&world.CI{Judge: func(paths []string) forge.CheckState {
		if slices.Contains(paths, "src/testing") {
			return ""
		}
		return forge.Success
	}})
	stop := s.release.serve(s.t, s.World)
	s.Ready(s.landed)
	s.Ready(s.refused)
	s.WantLanded(s.landed)
	s.WantRefused(s.refused, "scope")

	s.Ready(s.testing)
	s.Until("a candidate for wc-4", func() bool {
		for _, commit := range s.candidates() {
			if slices.Contains(s.Files(object.ID(commit)), "src/testing") {
				s.candidate = object.ID(commit)
			}
		}
		return s.candidate != ""
	})

	s.briefThread = s.OpenIssue(s.t, world.Carol, "br-1", "EPIC br-1: branch "+s.granted.Branch+", scope src/, grants none")
	s.Told(s.briefThread, "reads the scope of br-1")
	s.Comment(s.t, world.Carol, s.briefThread, "EPIC br-1 GRANT vault/granted")
	s.Told(s.briefThread, "grants  vault/granted")
	s.approve(s.approved)
	s.regrettedApproval = s.approve(s.regretted)
	queued := []*world.Epic{s.withdrawn, s.regretted, s.approved, s.granted}
	for _, epic := range append(queued, s.fenced) {
		s.Ready(epic)
	}
	for _, epic := range append(queued, s.testing) {
		s.Hears(epic, "QUEUED")
	}
	s.Hears(s.fenced, "WAITING", "fence")
	s.Say(world.Alice, s.withdrawn, "EPIC wc-3 CANCEL")
	s.Hears(s.withdrawn, "WITHDRAWN")

	s.release.run(s.t, s.World, s.Dir, "backup", backupFile)
	stop()
}

func (s *site) carryOnToday() {
	writtenBefore := s.commentCounts()
	stop := s.today.serve(s.t, s.World)
	// The answer to a new READY shows that today's program has looked at the queue.
	newcomer := s.Open(s.Epic("wc-8", nil))
	s.Ready(newcomer)
	s.Hears(newcomer, "QUEUED")
	if !slices.Contains(s.candidates(), string(s.candidate)) {
		s.t.Fatalf("the release's candidate %s is not among %v", s.candidate, s.candidates())
	}
	// No other commit gets an answer yet, so only the release's run can land wc-4.
	s.SetCheck(s.t, world.Bob, s.candidate, "ci/test", forge.Success)
	s.WantLanded(s.testing)

	s.RunCI(&world.CI{Judge: func([]string) forge.CheckState { return forge.Success }})
	s.WantWords(s.Trailer(s.WantLanded(s.approved), "Landing-Approval"), "by=dave")
	s.WantLanded(s.granted)
	s.WantLanded(newcomer)
	s.WantOut(s.fenced, s.regretted)
	s.Hears(s.fenced, "WAITING", "fence")
	s.Hears(s.regretted, "WAITING", "fence")
	s.approve(s.fenced)
	s.WantLanded(s.fenced)

	culprit := s.Open(s.Epic("wc-9", testkit.Files{"src/breaks-main": "x"}))
	s.Ready(culprit)
	s.Hears(culprit, "REVERTED")
	s.wantStatus(map[string]string{
		"wc-1": "landed", "wc-2": "returned", "wc-3": "cancelled", "wc-4": "landed", "wc-5": "landed",
		"wc-6": "landed", "wc-7": "waiting", "br-1": "landed", "wc-8": "landed", "wc-9": "reverted",
	})
	stop()

	for _, epic := range []*world.Epic{s.landed, s.testing, s.fenced, s.approved, s.granted, newcomer} {
		s.WantLanded(epic)
	}
	s.WantRefused(s.refused, "scope")
	s.Hears(s.withdrawn, "WITHDRAWN")
	s.WantOut(s.withdrawn, s.regretted)
	if s.Has("src/breaks-main") {
		s.t.Error("the reverted work is still on main")
	}
	written := s.commentCounts()
	if !maps.Equal(written, writtenBefore) {
		s.t.Errorf("landbot's comments on each thread went from %v to %v", writtenBefore, written)
	}
}

// commentCounts counts landbot's comments on each thread that the release knew.
func (s *site) commentCounts() map[int]int {
	counts := map[int]int{}
	for number := 1; number <= s.briefThread; number++ {
		counts[number] = len(s.Replies(number))
	}
	return counts
}

// wantStatus waits until `landbot status` shows exactly these epics, in these states.
func (s *site) wantStatus(want map[string]string) {
	var shown map[string]string
	defer func() {
		if !maps.Equal(shown, want) {
			s.t.Logf("status shows %v", shown)
		}
	}()
	s.Until(fmt.Sprint("status to show ", want), func() bool {
		var status struct {
			Epics []struct{ Epic, State string }
		}
		testkit.Must(s.t, json.Unmarshal([]byte(s.today.run(s.t, s.World, s.Dir, "status", "--json")), &status))
		shown = map[string]string{}
		for _, epic := range status.Epics {
			shown[epic.Epic] += epic.State // an epic that is listed twice then matches nothing
		}
		return maps.Equal(shown, want)
	})
}

// checkRecordsAndHook makes sure that both programs accept every record, and that the release's
// hook stood guard to the end.
func (s *site) checkRecordsAndHook() {
	s.today.run(s.t, s.World, s.Server.Dir, "verify", "--repo", s.Name)
	s.release.run(s.t, s.World, s.Server.Dir, "verify", "--repo", s.Name)

	built, err := os.ReadFile(filepath.Join(filepath.Dir(string(s.release)), "pre-receive"))
	testkit.Must(s.t, err)
	installed, err := os.ReadFile(filepath.Join(s.Server.Dir, "hooks", "pre-receive"))
	testkit.Must(s.t, err)
	if !bytes.Equal(installed, built) {
		s.t.Error("the installed hook is not the release's")
	}
	s.Start("direct")
	s.Work.Commit("no record", testkit.Files{"src/direct": "x"})
	refusal, err := s.Work.Try("push", "origin", "HEAD:refs/heads/main")
	if err == nil || !strings.Contains(refusal, "pre-receive hook declined") {
		s.t.Errorf("the hook did not refuse a push without a record:\n%s", refusal)
	}
}
