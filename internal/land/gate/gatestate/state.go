// Package gatestate is what a gate remembers, and every decision that it takes from that. It is
// pure: the caller brings the chain, the outcomes of runs and the time.
//
// One step is Forget, then Take for each run under way, then Decide, then Add for each run that
// the decision starts.
package gatestate

import (
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/queue"
)

// Rules are a gate's settings.
type Rules struct {
	Policy     string // results count only under the settings that gave them
	Slots      int
	Retries    int
	Reports    bool     // runs say how each test ended
	Quarantine []string // tests whose failure alone fails no run
	Ignores    bool     // trees are known by what is left of them without the ignored files
	// Fixed is set when the chain is history, which no merge can leave.
	Fixed bool
}

// Tip is the end of a prefix of the chain.
type Tip struct {
	Key      string // of the request that its last merge lands; empty for main
	Commit   object.ID
	Tree     object.ID
	Waived   bool            // the prefix may land untested; on main, that there are no tests at all
	Brings   []string        // the suspects whose commits its last merge brings along
	Asks     Questions       // of its last merge
	Question checks.Question // set in a tip to start that is no prefix, but a proof's
}

// Chain is what waits to land, as one pass sees it.
type Chain struct {
	Tips     []Tip     // Tips[0] is main, and Tips[k] the chain after k merges
	Suspects []Tip     // those that State.Suspected names and that still pass, each merged onto main
	Aside    []Tip     // those that their Standing keeps out of the chain
	Revert   object.ID // the newest revert on the branch, if one is known
	// Partial is set when merges may be missing from the end. Nothing is then started, stopped,
	// forgotten or blamed.
	Partial bool
}

func (c Chain) main() Tip { return c.Tips[0] }

func (c Chain) all() []Tip { return slices.Concat(c.Tips, c.Suspects, c.Aside) }

// untried is the trial of a tree that has no run.
var untried queue.Trial

// State is what a gate remembers between passes and restarts. The zero value knows nothing.
type State struct {
	Policy   string        `json:"policy"`
	Runs     []Run         `json:"runs"`
	RedMain  *Run          `json:"red_main,omitempty"` // the run that last showed main to be red
	History  queue.History `json:"history"`
	Suspects []Suspect     `json:"suspects,omitempty"`
	Revert   object.ID     `json:"revert,omitempty"`  // the newest revert that has voided green runs
	Stalled  *Run          `json:"stalled,omitempty"` // a run that never began, if none has begun since
	Proofs   []Proof       `json:"proofs,omitempty"`
	Failures []Failure     `json:"failures,omitempty"`
	// Wholes has, for each sifted tree that may get a run, a whole one to make it from. It is replaced, never edited.
	Wholes map[object.ID]object.ID `json:"wholes,omitempty"`
}

// Clone is a copy that no change to the original reaches.
func (s State) Clone() State {
	s.Runs, s.Suspects = slices.Clone(s.Runs), slices.Clone(s.Suspects)
	s.Proofs, s.Failures = slices.Clone(s.Proofs), slices.Clone(s.Failures)
	return s
}

// Running lists the runs under way.
func (s *State) Running() []Run {
	var running []Run
	for _, run := range s.Runs {
		if run.Result == Running {
			running = append(running, run)
		}
	}
	return running
}

// Trials says what is known about each tip's tree.
func (s *State) Trials(tips []Tip) []queue.Trial {
	all := make([]queue.Trial, len(tips))
	for k, tip := range tips {
		all[k] = s.trial(tip.Tree)
	}
	return all
}

// Add notes a run. A tree's newest verdict replaces what contradicts it, since the world that the
// tests run in may have changed in between.
func (s *State) Add(run Run) {
	s.Drop(func(old Run) bool {
		replaced := run.Result == Green && old.Result != Running || run.Result == Red && old.Result == Green
		return old.Tree == run.Tree && replaced
	})
	s.Runs = append(s.Runs, run)
	if s.trial(run.Tree).GivenUp() {
		s.Drop(func(old Run) bool { return old.Tree == run.Tree && old.Result == Green })
	}
	switch {
	case run.Result == Inconclusive && run.Unstarted, run.Misnamed:
		s.Stalled = &run
	case run.Underway, run.Result == Red, run.Result == Green && !run.Waived:
		s.Stalled = nil
	}
}

// Take gives a run the outcome that was just read for it, and returns the run as it now stands.
// A green run that is no longer green was run again by someone, at a time that is not known.
func (s *State) Take(run Run, outcome Outcome, now time.Time) Run {
	if run.Result == Green || outcome.Result == Running && outcome.Unstarted {
		run.Restarted = now
	}
	run.Outcome, run.Ended = outcome, now
	if outcome.Result == Running {
		run.Ended = time.Time{}
	}
	s.Drop(func(old Run) bool { return old.Candidate == run.Candidate })
	s.Add(run)
	for i, proof := range s.Proofs {
		if proof.OldRun != nil && proof.OldRun.Candidate == run.Candidate {
			s.Proofs[i].OldPassed, s.Proofs[i].OldRun = false, nil
		}
	}
	return run
}

// Landed notes that main moved, by the merges with these keys, to the tree that a green run tested.
func (s *State) Landed(run Run, keys []string) {
	for i, proof := range s.Proofs {
		s.Proofs[i].Leans = slices.DeleteFunc(slices.Clone(proof.Leans), func(key string) bool { return slices.Contains(keys, key) })
	}
	s.Proofs = slices.DeleteFunc(s.Proofs, func(proof Proof) bool { return slices.Contains(keys, proof.Key) })
	if run.Waived {
		return
	}
	run.Tree = run.Tested
	s.Add(run)
	s.History = s.History.Observe(len(keys), 0)
}

// Drop forgets runs, which ends those under way.
func (s *State) Drop(unwanted func(Run) bool) { s.Runs = slices.DeleteFunc(s.Runs, unwanted) }

func (s *State) trial(tree object.ID) queue.Trial {
	var trial queue.Trial
	for i := range s.Runs {
		run := &s.Runs[i]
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
			trial.TimedOut = trial.TimedOut || run.TimedOut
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

// newest is the last run of a tree that tested it and gave a verdict.
func (s *State) newest(tree object.ID) (Run, bool) {
	if run, passed := s.last(tree, Green); passed {
		return run, !run.Waived
	}
	return s.last(tree, Red)
}

// Standing is why a request stays out of the chain. The zero value lets it in.
type Standing struct {
	Suspect bool // it failed the gate, and waits for an alibi
	Aside   bool // its proof is being looked into, or is slow; it keeps its place in the queue
	// Doubts makes it wait outside the queue, unless an owner has approved it since.
	Doubts *checks.Doubts
}

// Standings is by the request's key.
func (s *State) Standings(rules Rules, main Tip) map[string]Standing {
	standings := map[string]Standing{}
	for _, proof := range s.Proofs {
		if s.Policy == rules.Policy {
			standings[proof.Key] = Standing{Aside: proof.aside(), Doubts: proof.Doubts}
		}
	}
	for _, key := range s.Suspected(rules, main) {
		standings[key] = Standing{Suspect: true}
	}
	return standings
}
