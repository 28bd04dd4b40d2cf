package gatestate

import (
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
)

// Result is how a run stands.
type Result string

// The results of a run. They are stored, so their values never change.
const (
	Running      Result = "running"
	Green        Result = "green"
	Red          Result = "red"          // it failed, or started and timed out
	Inconclusive Result = "inconclusive" // it says nothing about the tree, as in an outage
)

// Outcome is a result and what explains it.
type Outcome struct {
	Result   Result `json:"result"`
	What     string `json:"what,omitempty"`
	URL      string `json:"url,omitempty"`
	Output   string `json:"output,omitempty"`
	TimedOut bool   `json:"timed_out,omitempty"` // with Red
	// Unstarted means, with Running, that the run has yet to be handed to whatever carries it out.
	// With Inconclusive it means that this never began, which only an admin can mend.
	Unstarted bool `json:"unstarted,omitempty"`
	// Underway means, with Running, that CI has been seen to begin.
	Underway bool `json:"underway,omitempty"`
	// CheckStarts says, with Running, when each check that is at work was first seen to be.
	CheckStarts map[string]time.Time `json:"check_starts,omitempty"`
	// Misnamed means, with Running, that CI seems to have run a check under another name, which What gives.
	Misnamed bool `json:"misnamed,omitempty"`
	// Unreported means, with Red, that the command passed and its report is missing, unreadable or names no test.
	Unreported bool `json:"unreported,omitempty"`
	// Reported is set when the run has a report. That is kept apart, and put into Report before each step.
	Reported bool               `json:"reported,omitempty"`
	Report   *testreport.Report `json:"-"`
}

// Explained is the outcome as a finding quotes it.
func (o Outcome) Explained() checks.GateRun {
	return checks.GateRun{What: o.What, URL: o.URL, Output: o.Output, Unstarted: o.Unstarted || o.Misnamed}
}

// Run is one test of one tree. Runs are keyed by tree, since signing changes every sha.
type Run struct {
	Tree      object.ID       `json:"tree"`
	Tested    object.ID       `json:"tested"`          // Tree, with its generated files rebuilt
	Candidate object.ID       `json:"candidate"`       // the unsigned commit under test; no two runs share one
	Main      object.ID       `json:"main,omitempty"`  // the branch's commit when the run was made
	Whole     object.ID       `json:"whole,omitempty"` // set if Tree and Tested are sifted: the tree that the run was made from
	Waived    bool            `json:"waived,omitempty"`
	Question  checks.Question `json:"question,omitempty"`
	// Rebuilding is set while its regenerate commands run. Candidate holds Tree until then, and is not tested.
	Rebuilding bool      `json:"rebuilding,omitempty"`
	Started    time.Time `json:"started"`
	Restarted  time.Time `json:"restarted,omitzero"` // as after a failed push, or when landbot restarts
	Ended      time.Time `json:"ended,omitzero"`
	Outcome
}

// Begun is when the test behind the run's result began.
func (r Run) Begun() time.Time {
	if r.Restarted.IsZero() {
		return r.Started
	}
	return r.Restarted
}
