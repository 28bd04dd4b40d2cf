package oneshot

import (
	"landbot/internal/checks"
	"landbot/internal/life"
)

// settle takes an outcome over, and reports whether it is the last word on its line.
func (r *run) settle(result *Result, outcome life.Outcome, afterFailure bool) bool {
	// A push can go through and lose its answer: then it was this very call that landed it.
	if outcome.Verdict == checks.AlreadyLanded && afterFailure && result.State == life.Queued {
		outcome.Verdict = checks.Landed
	}
	result.Answer, result.Err = result.With(outcome, r.Signer != nil), outcome.Err
	return !result.State.Open() || outcome.Err != nil || outcome.SetAside
}
