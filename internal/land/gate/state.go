package gate

import (
	"context"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/queue"
)

// Result is how a run stands.
type Result string

// The results of a run. They are stored, so their values never change.
const (
	Running      Result = "running"
	Green        Result = "green"
	Red          Result = "red"
	Inconclusive Result = "inconclusive" // a time-out or an outage
)

// Outcome is a result and what explains it.
type Outcome struct {
	Result Result `json:"result"`
	What   string `json:"what,omitempty"`
	URL    string `json:"url,omitempty"`
	Output string `json:"output,omitempty"`
}

// Explained is the outcome as a finding quotes it.
func (o Outcome) Explained() checks.GateRun {
	return checks.GateRun{What: o.What, URL: o.URL, Output: o.Output}
}

// Run is one test of one tree. Runs are keyed by tree, since signing changes every sha.
type Run struct {
	Tree      object.ID `json:"tree"`
	Tested    object.ID `json:"tested"`    // Tree, with its generated files rebuilt
	Candidate object.ID `json:"candidate"` // the unsigned commit under test
	Waived    bool      `json:"waived,omitempty"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended,omitzero"`
	Outcome
}

// State is what a gate remembers between passes and restarts.
type State struct {
	Policy  string        `json:"policy"` // results count only under the settings that gave them
	Runs    []Run         `json:"runs"`
	RedMain *Run          `json:"red_main,omitempty"` // the run that last showed main to be red
	History queue.History `json:"history"`
}

// keptGreens is how many green trees outside the chain are remembered, in case they come back.
const keptGreens = 32

func (s *State) trial(tree object.ID) queue.Trial {
	var trial queue.Trial
	for _, run := range s.Runs {
		if run.Tree != tree {
			continue
		}
		switch run.Result {
		case Running:
			trial.Running = true
		case Green:
			trial.Green = true
		case Red:
			trial.Failures++
		case Inconclusive:
			trial.Inconclusive++
		}
	}
	return trial
}

// last is the newest run of a tree with the given result.
func (s *State) last(tree object.ID, result Result) (Run, bool) {
	for _, run := range slices.Backward(s.Runs) {
		if run.Tree == tree && run.Result == result {
			return run, true
		}
	}
	return Run{}, false
}

func (s *State) running() []Run {
	return slices.DeleteFunc(slices.Clone(s.Runs), func(run Run) bool { return run.Result != Running })
}

func (s *State) forget(unwanted func(Run) bool) { s.Runs = slices.DeleteFunc(s.Runs, unwanted) }

// prune forgets the runs on trees that left the chain, which frees their slots. A waiver held
// for one place in the chain only, and proves nothing about a tree that is now main.
func (s *State) prune(tips []Tip) {
	waived := map[object.ID]bool{}
	for _, tip := range tips {
		waived[tip.Tree] = waived[tip.Tree] || tip.Waived
	}
	spare := keptGreens
	for i, run := range slices.Backward(s.Runs) {
		stillWaived, inChain := waived[run.Tree]
		switch {
		case run.Waived && !stillWaived, !inChain && (run.Result != Green || spare == 0):
			s.Runs = slices.Delete(s.Runs, i, i+1)
		case !inChain:
			spare--
		}
	}
}

// Transient is a Memory for one process's life.
type Transient struct{ state State }

// Load returns what was saved last.
func (t *Transient) Load(context.Context) (State, error) {
	state := t.state
	state.Runs = slices.Clone(state.Runs)
	return state, nil
}

// Save keeps the state.
func (t *Transient) Save(_ context.Context, state State) error {
	t.state = state
	return nil
}
