package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
)

// timedOutcome is runOutcome where each check that is at work has the whole time-out from its own
// start, however long it was queued. known holds the starts that were seen before.
func timedOutcome(results []ci.Result, known map[string]time.Time, now time.Time, waited, timeout time.Duration) Outcome {
	if ci.Worst(results).State != ci.Pending {
		return runOutcome(results, waited, timeout)
	}
	starts := map[string]time.Time{}
	for _, result := range results {
		if result.State != ci.Pending {
			continue
		}
		starts[result.Name] = cmp.Or(known[result.Name], now)
		if now.Sub(starts[result.Name]) >= timeout {
			return runOutcome([]ci.Result{result}, timeout, timeout)
		}
	}
	outcome := runOutcome(results, 0, timeout)
	outcome.CheckStarts = starts
	return outcome
}

// runOutcome is CIOutcome for a candidate, where it matters why the time ran out: a check that
// hangs may be the tree's fault, and one that never began cannot be.
func runOutcome(results []ci.Result, waited, timeout time.Duration) Outcome {
	outcome, worst := CIOutcome(results, waited, timeout), ci.Worst(results)
	misnamed := slices.IndexFunc(results, ci.Result.Misnamed)
	switch {
	case outcome.Result == Running && misnamed >= 0:
		outcome.Misnamed = true
		outcome.What = fmt.Sprintf("The check %s has not appeared%s", results[misnamed].Name, checks.SeenInstead(results[misnamed]))
	case outcome.Result == Running:
		outcome.Underway = !slices.ContainsFunc(results, func(result ci.Result) bool { return result.State == ci.Missing || result.State == ci.Queued })
	case outcome.Result != Inconclusive, worst.State == ci.Errored, worst.State == ci.Skipped:
	case worst.State == ci.Pending, worst.State == ci.TimedOut:
		outcome.Result, outcome.TimedOut = Red, true
	default:
		outcome.Unstarted, outcome.What = true, fmt.Sprintf("The check %s did not start within %s%s", worst.Name, timeout, checks.SeenInstead(worst))
	}
	return outcome
}

// CIOutcome says what checks amount to after they have had so long to finish.
func CIOutcome(results []ci.Result, waited, timeout time.Duration) Outcome {
	worst := ci.Worst(results)
	outcome := func(result Result, what string) Outcome {
		return Outcome{Result: result, What: fmt.Sprintf("The check %s %s", worst.Name, what), URL: worst.URL}
	}
	switch {
	case worst.State == ci.Success:
		return Outcome{Result: Green}
	case worst.State == ci.Failure:
		return outcome(Red, "failed")
	case worst.State == ci.Errored:
		return outcome(Inconclusive, "ended in an error")
	case worst.State == ci.TimedOut:
		return outcome(Inconclusive, "timed out")
	case worst.State == ci.Skipped:
		return outcome(Inconclusive, "was skipped")
	case waited >= timeout:
		return outcome(Inconclusive, fmt.Sprintf("timed out after %s", timeout))
	}
	return Outcome{Result: Running}
}
