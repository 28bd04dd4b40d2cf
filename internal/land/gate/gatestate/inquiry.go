package gatestate

import (
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/testreport"
	"landbot/internal/git/object"
	"landbot/internal/record"
)

// inquiry is one look at a proof: what its runs answer so far, and which runs it lacks.
type inquiry struct {
	state *State
	rules Rules
	proof *Proof
	tip   Tip

	old, red record.Shown
	oldRun   Run  // the one that failed
	doubt    bool // something looks wrong, so its merge is to stay out of the chain until that is settled
	stale    bool // an answer holds only for a base that it no longer has
	culprit  *Run // its own merge fails, which is the gate's to refuse

	open   bool // an answer is outstanding
	wanted []object.ID
	stuck  *Run // a tree that it needs keeps getting no verdict
}

// verdict gives the run that decides a tree, if one has that began at or after since. Otherwise it asks for one.
func (q *inquiry) verdict(tree object.ID, since time.Time, retries int) (Run, bool) {
	trial := q.state.trial(tree)
	run, found := q.state.last(tree, Green)
	if !found && trial.Failures > retries {
		run, found = q.state.last(tree, Red)
	}
	if found && !run.Waived && !run.Begun().Before(since) {
		return run, true
	}
	q.open = true
	switch {
	case trial.Running:
	case trial.GivenUp():
		why, _ := q.state.last(tree, Inconclusive)
		q.stuck = &why
	default:
		q.wanted = append(q.wanted, tree)
	}
	return Run{}, false
}

func (q *inquiry) run(tree object.ID) (Run, bool) {
	return q.verdict(tree, time.Time{}, q.rules.Retries)
}

// alibi is main's verdict, from a run that began with or after a failing one.
func (q *inquiry) alibi(failed Run) (Run, bool) {
	return q.verdict(q.proof.Main, failed.Begun(), q.rules.Retries)
}

// beside gives a tree's verdict and main's, which only reports need.
func (q *inquiry) beside(tree object.ID) (run, main Run, known bool) {
	run, known = q.run(tree)
	if !q.rules.Reports {
		return run, Run{}, known
	}
	main, mainKnown := q.run(q.proof.Main)
	return run, main, known && mainKnown
}

// distrust notes that something looks wrong, and reports whether that can be looked into now. Until
// all that stands before the merge has landed, the fault may be another's.
func (q *inquiry) distrust() bool {
	q.doubt = true
	q.open = q.open || !q.proof.onMain()
	return q.proof.onMain()
}

// ask puts the three questions.
func (q *inquiry) ask() {
	q.old, q.red = q.askOld(), q.askRed()
	if q.proof.Doubts == nil && (q.tip.Asks.Bent || q.proof.Lossy || q.old == record.Failed || q.old == "" && q.oldRun.Result != "") {
		q.examine()
	}
}

// askOld: do main's tests pass on the new code?
func (q *inquiry) askOld() record.Shown {
	proof := q.proof
	switch {
	case proof.Old == "":
		return ""
	case proof.OldPassed:
		return record.Passed
	case proof.Doubts != nil && proof.Doubts.Old != nil:
		return record.Failed
	}
	run, main, known := q.beside(proof.Old)
	if !known {
		return ""
	}
	lost := q.lost(main, run)
	if len(lost) == 0 && (run.Result == Green || main.Result == Green && proof.onMain()) {
		proof.OldPassed = true
		if run.Result == Green && proof.Old != proof.Base {
			run.Report, run.Reported = nil, false
			proof.OldRun = &run
		}
		return record.Passed
	}
	if q.rules.Reports && len(lost) == 0 && proof.onMain() {
		return record.Unproven
	}
	q.oldRun = run
	if !q.distrust() {
		return ""
	}
	alibi, known := q.alibi(run)
	switch {
	case !known:
		return ""
	case alibi.Result == Red && !q.rules.Reports:
		return record.Unproven
	}
	return record.Failed
}

// askRed: does a test of the epic's fail without its change? Passed is the answer that refuses it.
func (q *inquiry) askRed() record.Shown {
	proof := q.proof
	switch {
	case proof.Red == "":
		return ""
	case proof.RedFailed:
		return record.Failed
	case proof.Red == proof.Base && !q.distrust():
		return ""
	}
	// A failure here blames nobody, so it is not tried again. But with no test of its own the epic
	// can only be a repair, and main's run must then be a fresh one.
	since, retries := time.Time{}, 0
	if proof.Red == proof.Base {
		since, retries = proof.Aimed, q.rules.Retries
	}
	run, known := q.verdict(proof.Red, since, retries)
	main, mainKnown := q.run(proof.Main)
	switch {
	case !known || !mainKnown:
		return ""
	case run.Result == Green || run.Unreported && !main.Unreported:
	case main.Result == Red && main.Report == nil:
		return record.Unproven
	case !q.rules.Reports || q.failsAnew(main, run):
		q.keepRed(run)
		return record.Failed
	case main.Result == Red:
		return q.askRepair(run)
	}
	if !q.distrust() {
		return ""
	}
	return record.Passed
}

// failsAnew reports whether a failed run did not build, or failed a test that main lacks or passes.
func (q *inquiry) failsAnew(main, run Run) bool {
	known := map[string]bool{}
	for _, test := range main.Report.With(testreport.Failed) {
		known[test.ID()] = true
	}
	anew := func(test testreport.Test) bool { return !known[test.ID()] && !q.rules.quarantines(test) }
	return run.Report == nil || run.TimedOut && !main.TimedOut || len(testreport.BrokenAnew(main.Report, run.Report)) > 0 ||
		slices.ContainsFunc(run.Report.With(testreport.Failed), anew)
}

// keepRed makes a failure last once it has its alibi. Until then it holds only on this very base,
// which must pass before the epic can land.
func (q *inquiry) keepRed(failed Run) {
	q.proof.RedFailed = slices.ContainsFunc([]object.ID{q.proof.Base, q.proof.Own}, func(tree object.ID) bool {
		passed, found := q.state.last(tree, Green)
		return found && !passed.Waived && !passed.Begun().Before(failed.Begun())
	})
	q.stale = !q.proof.RedFailed && q.proof.Base != q.tip.Asks.Base
}

// askRepair is for tests that fail only as a red main's do. They prove a change that mends one of those.
func (q *inquiry) askRepair(failed Run) record.Shown {
	if !q.distrust() {
		return ""
	}
	own, known := q.run(q.proof.Own)
	mended := func(test testreport.Test) bool { return test.Status == testreport.Failed && !q.rules.quarantines(test) }
	switch {
	case !known:
		return ""
	case own.Result == Green, slices.ContainsFunc(testreport.Gained(failed.Report, own.Report), mended),
		own.Report != nil && len(testreport.BrokenAnew(own.Report, failed.Report)) > 0:
		q.proof.RedFailed = true
		return record.Failed
	}
	return record.Passed
}

// examine asks the merge's own run whether every test survived, and then gives all findings at
// once, so that an owner approves nothing unseen, and nothing that the gate would refuse.
func (q *inquiry) examine() {
	if !q.distrust() {
		return
	}
	own, main, known := q.beside(q.proof.Own)
	if !known {
		return
	}
	gone := q.gone(main, own)
	fails := own.Result == Red && (!own.Unreported || len(gone) == 0)
	if fails || len(gone) > 0 {
		alibi, known := q.alibi(own)
		if known && fails && alibi.Result == Green {
			q.culprit = &own
		}
	}
	if q.open || q.culprit != nil || q.red == record.Passed {
		return
	}
	doubts := doubtsOf(own, gone)
	if q.old == record.Failed {
		doubts.Old = new(explainOld(q.oldRun, q.lost(main, q.oldRun)))
	}
	q.proof.Lossy = false
	if doubts.Any() || q.tip.Asks.Bent {
		q.proof.Doubts = &doubts
	} else {
		q.proof.Acquitted = q.proof.Own
	}
}

// repeat looks again, now that main has moved, at the run that an epic's findings rest on. It
// reports whether they stand.
func (q *inquiry) repeat() bool {
	proof := q.proof
	run, main, known := q.beside(proof.repeated())
	proof.Repeating = !known && q.stuck == nil
	switch {
	case !known:
		return true
	case main.Result == Red:
		return true // a test that it did not pass cannot show as lost, so it clears nobody
	case proof.Doubts.Old == nil:
		return len(q.gone(main, run)) > 0
	case q.rules.Reports:
		return len(q.lost(main, run)) > 0
	}
	return run.Result == Red
}

// lost lists the tests that pass in main's run and not in another, but for those that the config or a grant excuses.
func (q *inquiry) lost(main, run Run) []testreport.Test {
	return q.rules.lost(main.Report, run.Report, q.tip.Asks.Granted)
}

func (q *inquiry) gone(main, run Run) []testreport.Test { return withoutFailures(q.lost(main, run)) }

func doubtsOf(own Run, gone []testreport.Test) checks.Doubts {
	if own.Unreported && len(gone) > 0 {
		return checks.Doubts{Unreported: new(own.Explained())}
	}
	return checks.Doubts{Lost: checks.LostTests(gone), LostCount: len(gone)}
}

// explainOld also covers a run that passed, because tests were skipped or did not run.
func explainOld(run Run, lost []testreport.Test) checks.GateRun {
	explained := run.Explained()
	if run.Result == Green {
		explained.What = checks.DidNotRun(lost)
	}
	return explained
}
