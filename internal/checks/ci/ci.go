// Package ci says what a commit's statuses and check runs amount to. It does no I/O.
package ci

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// State is the state of a status or check run.
type State string

// The states of a check.
const (
	Missing  State = "missing" // only ever in a Result
	Queued   State = "queued"  // it exists, and has not started
	Pending  State = "pending" // also any state that landbot does not know
	Success  State = "success"
	Failure  State = "failure"
	Skipped  State = "skipped"   // also neutral and warning
	Errored  State = "errored"   // CI gave no verdict: error, cancelled, stale
	TimedOut State = "timed-out" // CI itself ended it for taking too long
)

// Underway reports whether a check exists and has yet to end.
func (s State) Underway() bool { return s == Queued || s == Pending }

// worstFirst ranks the states: of twin checks, the worse one counts.
var worstFirst = []State{Failure, Pending, Queued, Missing, TimedOut, Errored, Skipped, Success}

// Check is a status or check run.
type Check struct {
	Name  string
	From  string // the login or app slug that reported it
	AppID int64  // of a GitHub App, if known
	State State
	URL   string
}

// Required is a check that must succeed, from anyone unless From or AppID says who.
type Required struct {
	Name  string // may hold * when Glob is set, as Gitea's branch protection allows
	Glob  bool
	From  string
	AppID int64
}

// Result is how one required check stands.
type Result struct {
	Name  string
	State State
	URL   string
}

// Evaluate gives each required check the worst state that any fitting producer reported.
func Evaluate(required []Required, reported []Check) []Result {
	var results []Result
	for _, want := range required {
		var matches []Result
		for _, check := range reported {
			if want.accepts(check) {
				matches = append(matches, Result{Name: check.Name, State: check.State, URL: check.URL})
			}
		}
		result := Result{Name: want.Name, State: Missing}
		if len(matches) > 0 {
			result = Worst(matches)
		}
		if !slices.Contains(results, result) {
			results = append(results, result)
		}
	}
	return results
}

// Worst is the result that decides for all. Of none, it is a success.
func Worst(results []Result) Result {
	if len(results) == 0 {
		return Result{State: Success}
	}
	return slices.MinFunc(results, func(a, b Result) int {
		return slices.Index(worstFirst, a.State) - slices.Index(worstFirst, b.State)
	})
}

func (r Required) accepts(check Check) bool {
	if r.AppID != 0 && r.AppID != check.AppID {
		return false
	}
	// An App signs its check runs with its slug, and its statuses with slug[bot].
	if r.From != "" && !strings.EqualFold(strings.TrimSuffix(r.From, "[bot]"), strings.TrimSuffix(check.From, "[bot]")) {
		return false
	}
	// In a check's name a slash is an ordinary letter, which * must be able to match.
	flat := strings.NewReplacer("/", "\x00")
	return r.Name == check.Name || r.Glob && doublestar.MatchUnvalidated(flat.Replace(r.Name), flat.Replace(check.Name))
}
