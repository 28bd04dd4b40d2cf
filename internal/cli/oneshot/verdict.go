package oneshot

import (
	"landbot/internal/checks"
	"landbot/internal/life"
)

// settle takes an outcome over, and reports whether it is the last word on its line.
func (r *run) settle(result *Result, outcome life.Outcome, afterFailure bool) bool {
	result.Findings, result.Merge, result.Err = outcome.Findings, outcome.Merge, outcome.Err
	switch {
	case outcome.Err != nil || outcome.Verdict == checks.Waiting:
		result.State = life.Waiting
		return outcome.Err != nil || outcome.SetAside
	case outcome.Verdict == checks.Refused:
		result.State = life.Refused
	case outcome.Verdict != checks.Pass:
		// A push can go through and lose its answer: then it was this very call that landed it.
		ours := afterFailure && result.State == life.Queued
		result.State, result.Earlier = life.Landed, outcome.Verdict == checks.AlreadyLanded && !ours
	case r.Signer == nil:
		result.State = life.Passed
	default:
		result.State = life.Queued
		return false
	}
	return true
}
