package oneshot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/internal/land/gate"
)

// Rehearsal is what one run of the gate on the branch itself showed.
type Rehearsal struct {
	gate.Run // still running if CI showed no sign of ending it
	Took     time.Duration
	Checks   []ci.Check // all that were reported on its candidate
	Untidy   error      // why the candidate's branch could not be deleted
}

// Rehearse runs the job's gate on its branch, as a landing would. It takes no lines and no key. It
// gives up once a check has not begun for so long, and no other is at work.
func Rehearse(ctx context.Context, job Job, patience time.Duration) (rehearsal Rehearsal, err error) {
	r := &run{Job: job, finished: make(chan struct{}, 1)}
	if r.forge, err = connectForge(r.Config, r.Policy, r.Repo); err != nil {
		return rehearsal, err
	}
	release, err := r.prepare(ctx, true)
	if err != nil {
		return rehearsal, err
	}
	defer release()
	if err := r.lander.Mirror.Refresh(ctx); err != nil {
		return rehearsal, err
	}
	began := time.Now()
	idleSince, failures := began, 0
	for {
		err := r.rehearseStep(ctx, &rehearsal)
		_, certain := errors.AsType[*checks.Obstacle](err)
		failures++
		if err == nil {
			failures = 0
		} else if certain || failures > failuresAllowed || ctx.Err() != nil {
			return rehearsal, err
		}
		if !r.awaitsCI(rehearsal) || slices.ContainsFunc(rehearsal.Checks, func(check ci.Check) bool { return check.State == ci.Pending }) {
			idleSince = time.Now()
		}
		if err == nil && (rehearsal.Result != gate.Running || rehearsal.Misnamed || time.Since(idleSince) >= patience) {
			break
		}
		r.wait(ctx)
	}
	rehearsal.Took = time.Since(began)
	rehearsal.Untidy = cmp.Or(r.lander.Gate.Reset(ctx), r.lander.Gate.Untidy())
	return rehearsal, nil
}

func (r *run) awaitsCI(rehearsal Rehearsal) bool {
	return r.Policy.Gate != nil && len(r.Policy.Gate.Checks) > 0 && !rehearsal.Rebuilding
}

func (r *run) rehearseStep(ctx context.Context, rehearsal *Rehearsal) (err error) {
	if r.forge != nil {
		r.forge.Begin(true)
	}
	if rehearsal.Run, err = r.lander.Rehearse(ctx); err != nil || !r.awaitsCI(*rehearsal) {
		return err
	}
	rehearsal.Checks, err = r.forge.API.Checks(ctx, rehearsal.Candidate)
	if errors.Is(err, forge.ErrNotFound) {
		return nil // it has only just been pushed
	}
	return err
}
