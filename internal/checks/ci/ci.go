// Package ci says what a commit's statuses and check runs amount to. It does no I/O.
package ci

import (
	"cmp"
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
	Name string
	// Job is its name without the event that began it, where the forge adds one, as Gitea Actions
	// does in "ci / test (push)". It answers to both.
	Job   string
	From  string // the login or app slug that reported it
	AppID int64  // of a GitHub App, if known
	Suite string // the same for all jobs of one run of a workflow; empty if it belongs to none
	State State
	URL   string
}

// Required is a check that must succeed, from anyone unless From or AppID says who.
type Required struct {
	Name  string // may hold * when Glob is set, as Gitea's branch protection allows
	Glob  bool
	From  string
	AppID int64
	// Skippable is set when the forge's own rules ask for it, which let a skipped check pass.
	Skippable bool
}

// Result is how one required check stands.
type Result struct {
	Name  string
	State State
	URL   string
	// Seen lists, with Missing, the checks that were reported instead.
	Seen []Check
}

// Evaluate gives each required check the worst state that any fitting producer reported.
func Evaluate(required []Required, reported []Check) []Result {
	var results []Result
	for _, want := range required {
		result := want.evaluate(reported)
		if !slices.ContainsFunc(results, func(r Result) bool { return r.Name == result.Name && r.State == result.State && r.URL == result.URL }) {
			results = append(results, result)
		}
	}
	return results
}

func (r Required) evaluate(reported []Check) Result {
	fitting := slices.DeleteFunc(slices.Clone(reported), func(check Check) bool { return !r.accepts(check) })
	var matches []Result
	for _, check := range fitting {
		result := Result{Name: check.Name, State: check.State, URL: check.URL}
		if check.State == Skipped && !check.mayFollowFailure(reported) && (r.Skippable || slices.ContainsFunc(fitting, check.ranAs)) {
			result.State = Success
		}
		matches = append(matches, result)
	}
	if len(matches) == 0 {
		return Result{Name: r.Name, State: Missing, Seen: reported}
	}
	return Worst(matches)
}

// mayFollowFailure reports whether a job of the same suite went wrong. A forge then skips the jobs that need it.
func (c Check) mayFollowFailure(reported []Check) bool {
	return c.Suite != "" && slices.ContainsFunc(reported, func(other Check) bool {
		return other.Suite == c.Suite && (other.State == Failure || other.State == Errored || other.State == TimedOut)
	})
}

// ranAs reports whether the other is the same job, in a suite that did not skip it. A workflow for
// both pushes and pull requests often skips one of the two.
func (c Check) ranAs(other Check) bool {
	return other.State != Skipped && other.From == c.From && cmp.Or(other.Job, other.Name) == cmp.Or(c.Job, c.Name)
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
	return r.Name == check.Name || r.Name == check.Job || r.Glob && doublestar.MatchUnvalidated(flat.Replace(r.Name), flat.Replace(check.Name))
}
