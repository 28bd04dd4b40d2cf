package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/test/testkit"
	"landbot/test/world"
)

type commit struct {
	branch, parent string
	files          testkit.Files
}

// importCommits makes any number of commits in one process.
func importCommits(tb testing.TB, repo *testkit.Git, commits ...commit) []object.ID {
	tb.Helper()
	var script, stderr strings.Builder
	for n, c := range commits {
		fmt.Fprintf(&script, "commit refs/heads/%s\nmark :%d\ncommitter worker <worker@example.invalid> %d +0000\ndata 4\nwork\nfrom %s\n",
			c.branch, n+1, time.Now().Unix(), c.parent)
		for path, content := range c.files {
			fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
		}
		fmt.Fprintf(&script, "\nget-mark :%d\n", n+1)
	}
	cmd := repo.Command("fast-import", "--quiet")
	cmd.Stdin, cmd.Stderr = strings.NewReader(script.String()), &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("git fast-import: %v\n%s", err, &stderr)
	}
	var ids []object.ID
	for id := range strings.FieldsSeq(string(out)) {
		ids = append(ids, object.ID(id))
	}
	return ids
}

// importEpics makes a finished epic on top of main for each set of changes: the work, then its evidence.
func importEpics(tb testing.TB, repo *testkit.Git, prefix string, changes ...testkit.Files) []*world.Epic {
	tb.Helper()
	main := string(repo.ID("refs/heads/main"))
	epics, commits := make([]*world.Epic, len(changes)), make([]commit, len(changes))
	for i, files := range changes {
		id := fmt.Sprintf("%s-%d", prefix, i+1)
		epics[i], commits[i] = &world.Epic{ID: id, Branch: "claude/" + id}, commit{"claude/" + id, main, files}
	}
	for i, head := range importCommits(tb, repo, commits...) {
		commits[i].parent, commits[i].files = string(head), evidence(tb, epics[i], head)
	}
	for i, sha := range importCommits(tb, repo, commits...) {
		epics[i].SHA = sha
	}
	return epics
}

func evidence(tb testing.TB, epic *world.Epic, head object.ID) testkit.Files {
	tb.Helper()
	results, run := []protocol.Result{{ID: "check.sh", Outcome: "passed"}}, world.RunFile{Epic: epic.ID}
	run.Gates.Status, run.Gates.Head, run.Gates.Results = "passed", head, results
	runJSON, err := json.Marshal(run)
	testkit.Must(tb, err)
	handoffJSON, err := json.Marshal(protocol.Handoff{
		Epic: protocol.EpicID(epic.ID), Profile: "backend", Session: "s1", Branch: epic.Branch, Status: "ready",
		Runs: []string{"run-" + epic.ID}, Lane: &protocol.Lane{Verdict: "passed", Seconds: 1, Head: head, Gates: results},
	})
	testkit.Must(tb, err)
	return testkit.Files{"handoff/" + epic.ID + ".json": string(handoffJSON), "runs/run-" + epic.ID + ".json": string(runJSON)}
}

// newFiles is so many sets of changes, of which the nth adds src/<prefix>-<n>.
func newFiles(prefix string, count int) []testkit.Files {
	changes := make([]testkit.Files, count)
	for i := range changes {
		name := fmt.Sprintf("%s-%d", prefix, i+1)
		changes[i] = testkit.Files{"src/" + name: name + "\n"}
	}
	return changes
}

// pushEpics is importEpics in Alice's clone, and one push.
func pushEpics(tb testing.TB, w *world.World, prefix string, changes ...testkit.Files) []*world.Epic {
	tb.Helper()
	epics := importEpics(tb, w.Work, prefix, changes...)
	// Gitea's update hook starts Gitea once for each ref, which takes longer than all else here.
	if hook := filepath.Join(w.Server.Dir, "hooks/update"); os.Rename(hook, hook+".off") == nil {
		defer func() { testkit.Must(tb, os.Rename(hook+".off", hook)) }()
	}
	w.Work.Run("push", "-q", "origin", fmt.Sprintf("refs/heads/claude/%[1]s-*:refs/heads/claude/%[1]s-*", prefix))
	return epics
}

// openEpics is pushEpics, and a pull request for each.
func openEpics(tb testing.TB, w *world.World, prefix string, changes ...testkit.Files) []*world.Epic {
	tb.Helper()
	epics := pushEpics(tb, w, prefix, changes...)
	var opening errgroup.Group
	opening.SetLimit(3)
	for _, epic := range epics {
		opening.Go(func() error { w.Open(epic); return nil })
	}
	_ = opening.Wait()
	if tb.Failed() {
		tb.FailNow()
	}
	return epics
}

// awaitMain returns once main holds the epics. It starts git only when the ref's file has changed,
// so that watching takes no CPU from what is measured.
func awaitMain(tb testing.TB, server *testkit.Git, epics []*world.Epic) {
	tb.Helper()
	missing := []string{"rev-list", "-1", "^refs/heads/main"}
	for _, epic := range epics {
		missing = append(missing, string(epic.SHA))
	}
	var seen string
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		// A ref that is still packed has no file, and has not moved.
		if tip, err := os.ReadFile(filepath.Join(server.Dir, "refs/heads/main")); err == nil && string(tip) != seen {
			seen = string(tip)
			if server.Run(missing...) == "" {
				return
			}
		}
	}
	tb.Fatalf("main in %s never got all %d epics", server.Dir, len(epics))
}
