package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/internal/record/audit"
)

// finding is how far the search for a red push's culprit has come.
type finding struct {
	settled bool   // nothing more is to be done about this push
	held    string // why nothing may land meanwhile
	again   bool
	pause   string // why a person must take over
	events  []life.Event
}

// investigate finds the landing that turned the branch red, and reverts it.
func (w *Watcher) investigate(ctx context.Context, red redPush, unproven object.ID) (finding, error) {
	policy, since := w.Lander.Policy, red.push.Before
	if w.Prober != nil && unproven != "" {
		since = unproven
	}
	before, err := w.checks(ctx, since)
	if err != nil {
		return finding{}, err
	}
	state := ci.Worst(before).State
	// CI began on the commit before and gave no verdict, as when this very push cancelled its run.
	doubtful := slices.ContainsFunc(before, func(result ci.Result) bool {
		return result.State == ci.Errored || result.State == ci.TimedOut || result.State.Underway()
	})
	switch {
	case !policy.Watch.Revert:
		return w.leave(red, "watch.revert is off"), nil
	case state == ci.Failure:
		return w.leave(red, "the branch was red before"), nil
	case w.Prober == nil && unproven != "" && state != ci.Success:
		return w.leave(red, "CI gave no verdict on the landing before, which may as well be at fault"), nil
	case state.Underway() && unproven == "" && w.Now().Sub(red.push.At) < policy.Watch.Timeout:
		return finding{held: "CI failed on the branch, and has not finished on the commit before"}, nil
	case w.Prober == nil && doubtful:
		return w.leave(red, "CI gave no verdict on the commit before, which may as well be at fault"), nil
	}
	suspects, err := audit.History(ctx, w.Lander.Mirror.Git(), red.push.After, since, w.Trust)
	if err != nil {
		return finding{}, err
	}
	suspects = slices.DeleteFunc(suspects, func(e audit.Entry) bool { return e.Record != nil && e.Record.Kind == record.Regenerate })
	switch {
	case len(suspects) == 1 && !doubtful:
		// watch.checks may run on the branch alone, so nothing can be counted on to test the commit before again.
		return w.revert(ctx, red, suspects[0])
	case w.Prober == nil:
		return w.giveUp(red, "it came with several commits, and there is no gate to tell which is at fault"), nil
	}
	return w.probe(ctx, red, since, suspects)
}

// probe lets the gate search the suspects as if they were a chain that waits to land. It blames
// one only when the commit before it has passed in a fresh run.
func (w *Watcher) probe(ctx context.Context, red redPush, since object.ID, suspects []audit.Entry) (finding, error) {
	commits := []object.ID{since}
	for _, suspect := range suspects {
		commits = append(commits, suspect.Commit)
	}
	var tips []gate.Tip
	err := w.Lander.Mirror.Git().ReadObjects(ctx, commits, func(id object.ID, raw []byte) error {
		commit, err := object.ParseCommit(raw)
		tips = append(tips, gate.Tip{Commit: id, Tree: commit.Tree})
		return err
	})
	if err != nil {
		return finding{}, err
	}
	// Each green prefix is passed over, as if it had landed. The greens are remembered, so every
	// step comes back to the same place.
	for {
		progress, err := w.Prober.Search(ctx, tips)
		switch {
		case len(progress.Culprits) > 0:
			return w.revert(ctx, red, suspects[0])
		case progress.Stuck > 0:
			return w.giveUp(red, "the gate gives no verdict on its landings"), nil
		case err != nil:
			return finding{}, err
		case progress.Land == len(suspects):
			return w.giveUp(red, "the gate does not reproduce the failure"), nil
		case progress.Land > 0:
			tips, suspects = tips[progress.Land:], suspects[progress.Land:]
		case progress.MainRed:
			return w.leave(red, "the branch was red before"), nil
		default:
			return finding{held: "CI failed on the branch, and the gate is looking for the landing at fault", again: progress.Again}, nil
		}
	}
}

// stopProbes ends the runs of a search that is over, and forgets their results.
func (w *Watcher) stopProbes(ctx context.Context) error {
	if w.Prober == nil {
		return nil
	}
	return w.Prober.Reset(ctx)
}

func (w *Watcher) revert(ctx context.Context, red redPush, culprit audit.Entry) (finding, error) {
	if culprit.Record == nil || culprit.Record.Kind != record.Epic {
		return w.leave(red, fmt.Sprintf("%s is no epic's landing", culprit.Commit.Short())), nil
	}
	history, err := w.Lander.Ledger(ctx)
	if err != nil {
		return finding{}, err
	}
	undone := func(l life.Landing) bool { return l.Merge == culprit.Commit && l.Reverted() }
	if slices.ContainsFunc(history.Of(protocol.EpicID(culprit.Record.Epic)), undone) {
		return finding{settled: true}, nil
	}
	// Stored before the push, for the reply that the audit derives from the revert's record.
	cause := checks.BrokeBase(w.Lander.Branch, red.outcome.Explained())
	err = w.Store.EditRequest(ctx, w.Repo, culprit.Record.Request, func(r *life.Request) { r.Cause = &cause })
	if err != nil {
		return finding{}, err
	}
	err = w.Lander.Revert(ctx, culprit.Commit, *culprit.Record, red.outcome.What+" on "+red.push.After.Short())
	switch {
	case errors.Is(err, land.ErrRevertConflicts):
		return w.giveUp(red, fmt.Sprintf("reverting %s (%s) conflicts with later commits", culprit.Record.Epic, culprit.Commit.Short())), nil
	case errors.Is(err, git.ErrMoved):
		return finding{held: "a revert is on its way", again: true}, nil
	}
	return finding{settled: true, held: "a revert has just landed", events: []life.Event{w.redEvent(red, "")}}, err
}

// leave reports a red branch on which landbot reverts nothing. Landings go on, so that a fix can land.
func (w *Watcher) leave(red redPush, why string) finding {
	return finding{settled: true, events: []life.Event{w.redEvent(red, " Nothing is reverted: "+why+".")}}
}

// giveUp pauses the repository and hands the red branch to a person.
func (w *Watcher) giveUp(red redPush, why string) finding {
	event := w.redEvent(red, " landbot cannot revert it: "+why+". Repair the branch, then run `landbot resume`.")
	event.Kind = life.EventRevertBlocked
	return finding{settled: true, held: why, pause: event.Message, events: []life.Event{event}}
}

func (w *Watcher) redEvent(red redPush, more string) life.Event {
	message := fmt.Sprintf("%s on %s at %s.%s", red.outcome.What, w.Lander.Branch, red.push.After.Short(), more)
	return life.Event{Kind: life.EventMainRed, Commit: red.push.After, URL: red.outcome.URL, Message: message}
}
