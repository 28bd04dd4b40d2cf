package gatestate

import (
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
)

const (
	// keptFailures is how many failed runs are remembered, in case their tree is tested again.
	keptFailures = 32
	// mostFlakes is how many tests may fail in a run that is remembered. More are an outage.
	mostFlakes = 50
)

// Flake is a test that failed and then passed on one tree.
type Flake struct {
	Test string        // its ID
	Cost time.Duration // its share of the run that it failed
}

// Failure is the tests that failed in one run. It outlives the run, which a refusal uses up.
type Failure struct {
	Tree  object.ID     `json:"tree"`
	Tests []string      `json:"tests"`
	Share time.Duration `json:"share"` // of the run's time, for each
}

// Flakes remembers the failures in a run that has just ended, and lists the tests that passed in it
// after failing on the same tree.
func (s *State) Flakes(run Run) []Flake {
	var flakes []Flake
	for i, failure := range s.Failures {
		if failure.Tree != run.Tree {
			continue
		}
		left := slices.Clone(failure.Tests)
		for _, test := range run.Report.With(testreport.Passed) {
			if at := slices.Index(left, test.ID()); at >= 0 {
				flakes, left = append(flakes, Flake{Test: test.ID(), Cost: failure.Share}), slices.Delete(left, at, at+1)
			}
		}
		s.Failures[i].Tests = left
	}
	s.Failures = slices.DeleteFunc(s.Failures, func(failure Failure) bool { return len(failure.Tests) == 0 })
	if failed := run.Report.With(testreport.Failed); run.Question != checks.AskRed && len(failed) > 0 && len(failed) <= mostFlakes {
		failure := Failure{Tree: run.Tree, Share: run.Ended.Sub(run.Begun()) / time.Duration(len(failed))}
		for _, test := range failed {
			failure.Tests = append(failure.Tests, test.ID())
		}
		s.Failures = append(s.Failures[max(0, len(s.Failures)+1-keptFailures):], failure)
	}
	return flakes
}
