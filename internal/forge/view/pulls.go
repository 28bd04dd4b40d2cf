package view

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// Stirred reports whether a webhook says that a pull request changed since the last sync.
func (v *View) Stirred() bool { return v.stirred }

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
	settled := v.age(v.newestSeen) > overlap
	// A pull request that is deleted leaves no trace among the changed ones.
	whole := v.age(v.listed) > 6*longestLife
	if whole {
		pulls, err = v.repo.OpenPulls(ctx)
	} else {
		pulls, err = v.repo.PullsSince(ctx, since)
	}
	if err != nil {
		return err
	}
	v.synced, v.stirred = v.now(), false
	if whole {
		v.listed, v.pulls, v.closed = v.synced, map[int]forge.Pull{}, map[object.ID][]int{}
		// With none open, the next read must not start at the beginning of history.
		v.newest = v.synced.Add(v.skew - time.Hour).Truncate(time.Hour)
	}
	for _, pull := range pulls {
		v.pulls[pull.Number] = pull
		if !pull.Open && !pull.Merged && !slices.Contains(v.closed[pull.Head], pull.Number) {
			v.closed[pull.Head] = append(v.closed[pull.Head], pull.Number)
		}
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

// Listed is when the open pull requests were last listed whole.
func (v *View) Listed() time.Time { return v.listed }

// ClosedOn lists the pull requests that were seen closed at this head since Listed.
func (v *View) ClosedOn(head object.ID) []int { return v.closed[head] }

// Known is one pull request as of the last sync, if it is open or was asked for.
func (v *View) Known(number int) (forge.Pull, bool) {
	pull, known := v.pulls[number]
	return pull, known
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

// Retarget gives a pull request another base, on the forge and in the view. Its errors are those
// of forge.Writer. GitHub may dismiss approvals then, so the reviews are read again.
func (v *View) Retarget(ctx context.Context, number int, base string) error {
	if err := v.repo.Retarget(ctx, number, base); err != nil {
		return err
	}
	if pull, ok := v.pulls[number]; ok {
		pull.Base = base
		v.pulls[number] = pull
	}
	delete(v.reviews, number)
	return nil
}
