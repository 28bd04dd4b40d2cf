package evidence

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

const passed = "passed"

// Run is one run of the worker's command, which passed. Its output is never recorded, since it
// may hold a secret.
type Run struct {
	Epic    protocol.EpicID
	Head    object.ID
	Command string   // as Shown gives it
	Folder  string   // where it ran, from the checkout's top; empty there
	Results []string // the ids that it goes by
	Took    time.Duration
}

type runFile struct {
	ID    string          `json:"id"`
	Epic  protocol.EpicID `json:"epic"`
	Head  object.ID       `json:"head"`
	Gates gates           `json:"gates"`
}

type gates struct {
	Status  string    `json:"status"`
	Seconds float64   `json:"seconds"`
	Head    object.ID `json:"head"`
	Results []result  `json:"results"`
}

type result struct {
	ID      string `json:"id"`
	Command string `json:"command"`
	Folder  string `json:"dir,omitempty"`
	Outcome string `json:"outcome"`
}

// NewID names the run by its epic and commit, so that no run on a branch that is not yet visible
// can have that name either. A number follows if it is taken all the same.
func (r Run) NewID(taken func(id string) bool) string {
	first := fmt.Sprintf("run-%s-%s", r.Epic.Key(), r.Head[:12])
	id := first
	for n := 2; taken(id); n++ {
		id = fmt.Sprintf("%s-%d", first, n)
	}
	return id
}

// File is the run file's content.
func (r Run) File(id string) ([]byte, error) {
	return marshal(runFile{ID: id, Epic: r.Epic, Head: r.Head, Gates: gates{Status: passed, Seconds: r.seconds(), Head: r.Head, Results: r.results()}})
}

// IsIn reports whether a run file says just what this run would, but for the time that it took.
func (r Run) IsIn(content []byte) bool {
	var file runFile
	_, invalid := protocol.ParseRun(content)
	return invalid == nil && json.Unmarshal(content, &file) == nil && file.Epic.Is(r.Epic) &&
		file.Gates.Status == passed && file.Gates.Head == r.Head && slices.Equal(file.Gates.Results, r.results())
}

func (r Run) results() (results []result) {
	for _, id := range r.Results {
		results = append(results, result{ID: id, Command: r.Command, Folder: r.Folder, Outcome: passed})
	}
	return results
}

func (r Run) seconds() float64 { return float64(r.Took.Milliseconds()) / 1000 }

func (r Run) lane() protocol.Lane {
	lane := protocol.Lane{Verdict: passed, Seconds: r.seconds(), Head: r.Head}
	for _, id := range r.Results {
		lane.Gates = append(lane.Gates, protocol.Result{ID: id, Outcome: passed})
	}
	return lane
}
