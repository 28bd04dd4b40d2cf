package gate

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// collect reads the runs under way. One that cannot be read has no news, and keeps no other waiting.
func (g *Gate) collect(ctx context.Context, state *State, tips []Tip, now time.Time) (finished []Run, unread error) {
	for _, run := range state.Running() {
		var (
			outcome Outcome
			err     error
		)
		if run.Rebuilding {
			run, outcome, err = g.followRebuild(ctx, state, run, tips, now)
		} else {
			outcome, err = g.Runner.Outcome(ctx, run)
		}
		if err != nil {
			unread = cmp.Or(unread, err)
			continue
		}
		outcome.Report = g.reports.hold(run.Candidate, outcome.Report)
		run = state.Take(run, outcome, now)
		untested := run.Waived && run.Result == Green
		if run.Result != Running && !untested {
			finished = append(finished, run)
		}
	}
	return finished, unread
}

// lookFurther asks afresh about the prefixes behind one that has just passed, for as long as they have
// passed too. Runs that began together end together, but their webhooks come one by one, and each
// would get a landing of its own.
func (g *Gate) lookFurther(ctx context.Context, state *State, tips []Tip, ended []Run, now time.Time) (finished []Run) {
	var passed Run
	for _, tip := range tips[1:] {
		if at := slices.IndexFunc(ended, func(run Run) bool { return run.Tree == tip.Tree && run.Result == Green }); at >= 0 {
			passed = ended[at]
		}
		at := slices.IndexFunc(state.Runs, func(run Run) bool { return run.Tree == tip.Tree && run.Result == Running })
		if at < 0 || state.Runs[at].Rebuilding || !state.Runs[at].Started.Equal(passed.Started) {
			continue
		}
		// An error only leaves the answer to its webhook.
		outcome, err := g.Runner.Confirm(ctx, state.Runs[at])
		if err != nil || outcome.Result != Green && outcome.Result != Red {
			passed = Run{}
			continue
		}
		finished = append(finished, state.Take(state.Runs[at], outcome, now))
		if outcome.Result == Red {
			passed = Run{}
		}
	}
	return finished
}
