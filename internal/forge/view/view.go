// Package view is a repository's forge as its lander sees it: each fact is read once, and again
// only when something says that it changed, or just before a push. So a poll that finds nothing
// new costs the same however many pull requests are open.
package view

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/internal/git/object"
)

const (
	// overlap is how far back each read of changed pull requests reaches, since a forge's clock
	// has seconds only and its writes can commit out of order.
	overlap = 5 * time.Second
	// crowd is how many pull requests in the overlap make it too dear to read at every poll.
	crowd = 5
	// justRead is the age below which a fact need not be read again before a push.
	justRead = time.Second
	// protectionLife is how long a branch's protection is believed.
	protectionLife = 15 * time.Second
	// longestLife is how long a fact is believed when nothing says that it changed.
	longestLife = 10 * time.Minute
)

// View is not safe for concurrent use.
type View struct {
	repo forge.Repo

	began   time.Time // the current pass
	polling bool

	pulls      map[int]forge.Pull // open ones, and those closed that were asked for
	listed     time.Time          // when the open ones were last listed whole
	synced     time.Time
	newest     time.Time // of the pulls' Updated
	newestSeen time.Time // when newest was first read
	skipCrowd  bool      // a crowd changed in the overlap, and was read again after it had passed
	checked    time.Time // when checks were last read
	checks     map[object.ID]fact[[]ci.Check]
	reviews    map[int]reviewsFact
	protection map[string]fact[forge.Protection]
}

type fact[T any] struct {
	value T
	read  time.Time
}

// New starts with nothing known.
func New(repo forge.Repo) *View {
	return &View{
		repo: repo, pulls: map[int]forge.Pull{}, checks: map[object.ID]fact[[]ci.Check]{},
		reviews: map[int]reviewsFact{}, protection: map[string]fact[forge.Protection]{},
	}
}

// Begin starts a pass. In a poll, whatever still awaits an answer is asked for again.
func (v *View) Begin(polling bool) {
	v.began, v.polling = time.Now(), polling
	maps.DeleteFunc(v.checks, func(_ object.ID, f fact[[]ci.Check]) bool { return time.Since(f.read) > longestLife })
	maps.DeleteFunc(v.reviews, func(_ int, f reviewsFact) bool { return time.Since(f.read) > longestLife })
}

// Notice forgets what a webhook says has changed.
func (v *View) Notice(event forge.Event) {
	switch event.Kind {
	case forge.EventCheck:
		delete(v.checks, event.Commit)
	case forge.EventReview:
		delete(v.reviews, event.Number)
	}
}

// SyncPulls reads the pull requests that changed, once in a pass.
func (v *View) SyncPulls(ctx context.Context) error {
	if v.synced.After(v.began) {
		return nil
	}
	if v.skipCrowd {
		return v.syncPulls(ctx, v.newest.Add(time.Second))
	}
	return v.syncPulls(ctx, v.newest.Add(-overlap))
}

func (v *View) syncPulls(ctx context.Context, since time.Time) error {
	var (
		pulls []forge.Pull
		err   error
	)
	settled := time.Since(v.newestSeen) > overlap
	// A pull request that is deleted leaves no trace among the changed ones.
	whole := time.Since(v.listed) > 6*longestLife
	if whole {
		pulls, err = v.repo.OpenPulls(ctx)
	} else {
		pulls, err = v.repo.PullsSince(ctx, since)
	}
	if err != nil {
		return err
	}
	v.synced = time.Now()
	if whole {
		v.listed, v.pulls = v.synced, map[int]forge.Pull{}
		// With none open, the next read must not start at the beginning of history.
		v.newest = v.synced.Add(-time.Hour).Truncate(time.Hour)
	}
	for _, pull := range pulls {
		v.pulls[pull.Number] = pull
		if pull.Updated.After(v.newest) {
			v.newest, v.newestSeen, settled = pull.Updated, v.synced, false
		}
	}
	v.skipCrowd = settled && (v.skipCrowd || len(pulls) >= crowd)
	return nil
}

// OpenPulls lists the open pull requests by number, as of the last sync.
func (v *View) OpenPulls() []forge.Pull {
	var open []forge.Pull
	for _, number := range slices.Sorted(maps.Keys(v.pulls)) {
		if pull := v.pulls[number]; pull.Open {
			open = append(open, pull)
		}
	}
	return open
}

// Pull is one pull request, as of the last sync if it is known. A deleted one reads as closed.
func (v *View) Pull(ctx context.Context, number int) (forge.Pull, error) {
	if _, known := v.pulls[number]; !known {
		if err := v.SyncPulls(ctx); err != nil {
			return forge.Pull{}, err
		}
	}
	if pull, known := v.pulls[number]; known {
		return pull, nil
	}
	pull, err := v.repo.Pull(ctx, number)
	if errors.Is(err, forge.ErrNotFound) {
		pull, err = forge.Pull{Number: number}, nil
	}
	if err == nil {
		v.pulls[number] = pull
	}
	return pull, err
}

// Checks says how required checks stand on a commit. While they are not green, each poll asks again.
func (v *View) Checks(ctx context.Context, commit object.ID, required []ci.Required) ([]ci.Result, error) {
	if known, found := v.checks[commit]; found {
		results := ci.Evaluate(required, known.value)
		if state := ci.Worst(results).State; known.read.After(v.began) || state == ci.Success || !v.polling && state != ci.Failure {
			return results, nil
		}
	}
	reported, err := v.readChecks(ctx, commit)
	return ci.Evaluate(required, reported), err
}

// Recheck is Checks for a landing that is about to rest on the answer: it reads again, unless it just has.
func (v *View) Recheck(ctx context.Context, commit object.ID, required []ci.Required) ([]ci.Result, error) {
	if known := v.checks[commit]; known.read.After(v.began) && time.Since(known.read) < justRead {
		return ci.Evaluate(required, known.value), nil
	}
	reported, err := v.readChecks(ctx, commit)
	return ci.Evaluate(required, reported), err
}

func (v *View) readChecks(ctx context.Context, commit object.ID) ([]ci.Check, error) {
	reported, err := v.repo.Checks(ctx, commit)
	if errors.Is(err, forge.ErrNotFound) {
		err = nil // a commit that the forge does not have yet, such as a candidate whose push failed
	}
	// A rule that asks for every check would otherwise wait for landbot's own.
	reported = slices.DeleteFunc(reported, func(check ci.Check) bool { return check.Name == forge.StatusName })
	if err == nil {
		v.checked = time.Now()
		v.checks[commit] = fact[[]ci.Check]{reported, v.checked}
	}
	return reported, err
}

// Protection is what the forge's own rules ask of a pull request into a branch.
func (v *View) Protection(ctx context.Context, branch string) (int, []ci.Required, error) {
	known := v.protection[branch]
	if time.Since(known.read) < protectionLife || known.read.After(v.began) {
		return known.value.Approvals, known.value.Checks, nil
	}
	protection, err := v.readProtection(ctx, branch)
	return protection.Approvals, protection.Checks, err
}

func (v *View) readProtection(ctx context.Context, branch string) (forge.Protection, error) {
	protection, err := v.repo.Protection(ctx, branch)
	if err == nil {
		v.protection[branch] = fact[forge.Protection]{protection, time.Now()}
	}
	return protection, err
}
