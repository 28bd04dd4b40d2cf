package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/life"
)

const (
	// pushGrace is how long a push that has begun may go on after its pass is cancelled.
	pushGrace = 20 * time.Second
	// longestStumble is how long the remote's own trouble may fail a push. After that it counts as a
	// refusal, since one epic may be its cause.
	longestStumble = 10 * time.Minute
)

// land signs the first count merges of the chain, and moves the branch to them in one push.
// These are the only commits that landbot ever signs for an epic.
func (l *Lander) land(ctx context.Context, chain *chain, count int, run gate.Run, shown map[string]gate.Shown, batch Batch, result *Result) error {
	merges := chain.merges[:count]
	rests := []gate.Run{run}
	for i, merge := range merges {
		if proof, asked := shown[merge.request.Key]; asked {
			proof.Edited = checks.Edited(merge.tests.edits)
			merges[i].proof = &proof.Proof
			if proof.OldRun != nil {
				rests = append(rests, *proof.OldRun)
			}
		}
	}
	signed, tip, err := l.sign(ctx, chain, merges, run)
	if err != nil {
		return err
	}
	if green, err := l.stillGreen(ctx, rests, result); err != nil || !green {
		result.Again = err == nil
		return err
	}
	if stands, err := l.confirm(ctx, merges, batch); err != nil || !stands {
		result.Again = err == nil
		return err
	}
	batch.tell("pushing " + l.Branch)
	err = l.push(ctx, chain.main.Commit, tip)
	declined := l.declined(err)
	switch {
	case errors.Is(err, git.ErrMoved):
		result.Again = true
		return nil
	case declined && count > 1:
		// One epic may be all that the remote objects to. Alone, each shows whether it is.
		l.alone, result.Again = count, true
		return nil
	case declined:
		l.alone, result.Again = max(0, l.alone-1), true
		result.Outcomes[merges[0].request.Key] = life.Outcome{Err: err, SetAside: true}
		return nil
	case err != nil:
		return err // it may have gone through all the same; the next fetch tells
	}
	l.alone = max(0, l.alone-1)
	result.Again = true
	for i, merge := range merges {
		outcome := result.Outcomes[merge.request.Key]
		outcome.Verdict, outcome.Merge, outcome.Position = checks.Landed, signed[i], 0
		outcome.Findings, outcome.SetAside = nil, false // a gate that is stuck does not hold an ignored merge
		outcome.Proof, outcome.Resolved = merge.proof, merge.facts.Merge.Resolved
		result.Outcomes[merge.request.Key] = outcome
	}
	if l.Gate == nil {
		return nil
	}
	return l.Gate.Landed(context.WithoutCancel(ctx), run, keysOf(merges))
}

// declined reports whether a push was refused, and so is not worth repeating as it is.
func (l *Lander) declined(err error) bool {
	rejected, is := errors.AsType[*git.RejectedError](err)
	if !is || !rejected.Passing {
		l.stumbling = time.Time{}
		return is
	}
	l.stumbling = cmp.Or(l.stumbling, l.Now())
	return l.Now().Sub(l.stumbling) >= longestStumble
}

// stillGreen reads again the runs that a landing rests on.
func (l *Lander) stillGreen(ctx context.Context, runs []gate.Run, result *Result) (bool, error) {
	if l.Gate == nil {
		return true, nil
	}
	for _, run := range runs {
		current, err := l.Gate.Confirm(ctx, run)
		if err != nil {
			return false, err
		}
		if current.Result == gate.Green {
			continue
		}
		if current.Result != gate.Running {
			result.Finished = append(result.Finished, current)
		}
		return false, nil
	}
	return true, nil
}

// push outlives a shutdown by pushGrace, so that a clean stop knows what it did.
func (l *Lander) push(ctx context.Context, from, to object.ID) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	pushing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(pushGrace, cancel) })()
	err := l.Mirror.Advance(pushing, l.Branch, from, to)
	if errors.Is(err, git.ErrMoved) {
		if l.lostAt == from {
			return fmt.Errorf("the remote cannot lock %s, though it has not moved", l.Branch)
		}
		l.lostAt = from
	}
	return err
}
