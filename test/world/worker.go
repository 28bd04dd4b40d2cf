package world

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/test/forgetest"
	"landbot/test/testkit"
)

// Epic is a finished piece of work.
type Epic struct {
	ID     string
	Branch string
	SHA    object.ID
	Number int // once it has a pull request
	URL    string
}

// Line is its READY line.
func (e *Epic) Line() string {
	return fmt.Sprintf("EPIC %s READY %s %s", e.ID, e.SHA, cmp.Or(e.URL, "pending"))
}

// Evidence is what a worker commits after its check has run. A story may spoil it first.
type Evidence struct {
	Handoff protocol.Handoff
	Run     RunFile
	Also    testkit.Files // committed with it, and over it
}

// RunFile is a recorded run.
type RunFile struct {
	Epic  string `json:"epic"`
	Gates struct {
		Status  string            `json:"status"`
		Head    object.ID         `json:"head"`
		Results []protocol.Result `json:"results"`
	} `json:"gates"`
}

// Start begins a branch at the remote's main.
func (w *World) Start(branch string) {
	w.tb.Helper()
	w.Work.Run("fetch", "-q", w.Server.Dir, "+main:refs/remotes/origin/main")
	w.Work.Run("checkout", "-q", "--no-track", "-B", branch, "origin/main")
}

// Epic does an epic on a new branch from main, and pushes it. With nil changes it adds src/<id>.
func (w *World) Epic(id string, changes testkit.Files, spoil ...func(*Evidence)) *Epic {
	w.tb.Helper()
	w.serial++
	w.Start(fmt.Sprintf("claude/%s-%d", strings.ToLower(id), w.serial))
	if changes == nil {
		changes = testkit.Files{"src/" + id: id + "\n"}
	}
	w.Work.Commit("work on "+id, changes)
	return w.Finish(id, spoil...)
}

// Finish records a passing run at the clone's HEAD, commits the handoff, and pushes.
func (w *World) Finish(id string, spoil ...func(*Evidence)) *Epic {
	w.tb.Helper()
	epic := w.Record(id, spoil...)
	w.Work.Run("push", "-q", "-f", "origin", epic.Branch)
	return epic
}

// Record is Finish without the push.
func (w *World) Record(id string, spoil ...func(*Evidence)) *Epic {
	w.tb.Helper()
	w.serial++
	head, branch, run := w.Work.ID("HEAD"), w.Work.Run("branch", "--show-current"), fmt.Sprintf("run-%s-%d", id, w.serial)
	results := []protocol.Result{{ID: "check.sh", Outcome: "passed"}}
	evidence := Evidence{Run: RunFile{Epic: id}, Also: testkit.Files{}, Handoff: protocol.Handoff{
		Epic: protocol.EpicID(id), Profile: "backend", Session: "s1", Branch: branch, Status: "ready", Runs: []string{run},
		Lane: &protocol.Lane{Verdict: "passed", Seconds: 1, Head: head, Gates: results},
	}}
	evidence.Run.Gates.Status, evidence.Run.Gates.Head, evidence.Run.Gates.Results = "passed", head, results
	for _, change := range spoil {
		change(&evidence)
	}
	handoffJSON, err := json.Marshal(evidence.Handoff)
	testkit.Must(w.tb, err)
	runJSON, err := json.Marshal(evidence.Run)
	testkit.Must(w.tb, err)
	files := testkit.Files{"handoff/" + id + ".json": string(handoffJSON), "runs/" + run + ".json": string(runJSON)}
	maps.Copy(files, evidence.Also)
	return &Epic{ID: id, Branch: branch, SHA: w.Work.Commit("handoff: "+id+" ready", files)}
}

// Push adds a commit to a branch that the clone has, and pushes it.
func (w *World) Push(branch string, files testkit.Files) object.ID {
	w.tb.Helper()
	w.Work.Run("checkout", "-q", branch)
	commit := w.Work.Commit("more work", files)
	w.Work.Run("push", "-q", "origin", branch)
	return commit
}

// PushMain commits straight to main, as only a repository without the hook allows.
func (w *World) PushMain(files testkit.Files) object.ID {
	w.tb.Helper()
	w.Start("direct")
	commit := w.Work.Commit("direct", files)
	w.Work.Run("push", "-q", "origin", "HEAD:refs/heads/main")
	return commit
}

// Stack does an epic on a new branch from another's sha, and pushes it.
func (w *World) Stack(id string, below *Epic) *Epic {
	w.tb.Helper()
	w.serial++
	w.Work.Run("checkout", "-q", "-b", fmt.Sprintf("claude/%s-%d", strings.ToLower(id), w.serial), string(below.SHA))
	w.Work.Commit("work on "+id, testkit.Files{fmt.Sprintf("src/%s-%d", id, w.serial): id + "\n"})
	return w.Finish(id)
}

// Open opens Alice's pull request for an epic.
func (w *World) Open(epic *Epic) *Epic {
	w.tb.Helper()
	return w.OpenAs(Alice, epic, forgetest.PullOptions{})
}

// OpenAs opens anyone's pull request for an epic.
func (w *World) OpenAs(user string, epic *Epic, options forgetest.PullOptions) *Epic {
	w.tb.Helper()
	options.Branch, options.Title = epic.Branch, cmp.Or(options.Title, epic.ID+": work")
	epic.Number, epic.URL = w.OpenPull(w.tb, user, options)
	return epic
}

// Ready has Alice write the epic's READY line, and returns the comment's id.
func (w *World) Ready(epic *Epic) int64 {
	w.tb.Helper()
	return w.Say(Alice, epic, epic.Line())
}

// Say comments on the epic's pull request.
func (w *World) Say(user string, epic *Epic, text string) int64 {
	w.tb.Helper()
	return w.Comment(w.tb, user, epic.Number, text)
}
