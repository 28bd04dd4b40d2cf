package view

import (
	"context"
	"maps"
	"slices"
	"time"

	"landbot/internal/git/object"
)

// Landing is a sha that is about to land, and its pull request if it has one.
type Landing struct {
	Number int
	SHA    object.ID
}

// Reread reads again, just before a push, what the landing of these shas was judged on: the
// branch's protection, the pull requests, their reviews and their checks. The caller then judges
// by the view once more. It reports whether a head moved, which only a new fetch can judge.
func (v *View) Reread(ctx context.Context, branch string, landing []Landing) (moved bool, err error) {
	if v.protection[branch].read.Before(v.began) {
		if _, err := v.readProtection(ctx, branch); err != nil {
			return false, err
		}
	}
	heads := map[int]object.ID{}
	for _, l := range landing {
		if l.Number != 0 {
			heads[l.Number] = v.pulls[l.Number].Head
		}
	}
	if err := v.rereadPulls(ctx, slices.Sorted(maps.Keys(heads))); err != nil {
		return false, err
	}
	for _, l := range landing {
		moved = moved || l.Number != 0 && v.pulls[l.Number].Head != heads[l.Number]
		// Always: a red check that is being rerun can vanish for a moment.
		if _, judgedOn := v.checks[l.SHA]; judgedOn {
			if _, err := v.readChecks(ctx, l.SHA); err != nil {
				return false, err
			}
		}
	}
	return moved, nil
}

func (v *View) rereadPulls(ctx context.Context, numbers []int) error {
	if len(numbers) > 0 && !v.isFresh(v.synced) {
		if err := v.syncPulls(ctx, v.newest.Add(-overlap)); err != nil {
			return err
		}
	}
	return v.readReviews(ctx, slices.DeleteFunc(numbers, func(number int) bool {
		known := v.reviews[number]
		return v.isFresh(known.read) && known.updated.Equal(v.pulls[number].Updated)
	})...)
}

// isFresh reports whether a fact was read a moment ago, in this pass, and after the checks whose
// success may be what lets the push go ahead.
func (v *View) isFresh(read time.Time) bool {
	return v.age(read) < justRead && read.After(v.began) && read.After(v.checked)
}
