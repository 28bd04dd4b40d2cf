package view

import (
	"context"
	"maps"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/git/object"
	"landbot/internal/life"
)

// Confirm reads again, just before a push, what the landing of these shas was judged on: the
// branch's protection, the pull requests, their reviews and their checks. It returns what says
// whether all of that stands, so that the caller can first hear what else has come.
func (v *View) Confirm(ctx context.Context, branch string, landing []Landing) (stands func() bool, err error) {
	rules, before := v.protection[branch], v.describe(landing)
	if rules.read.Before(v.began) {
		if _, err := v.readProtection(ctx, branch); err != nil {
			return nil, err
		}
	}
	return func() bool {
		now := v.protection[branch].value
		return now.Approvals == rules.value.Approvals && slices.Equal(now.Checks, rules.value.Checks) &&
			slices.EqualFunc(before, v.describe(landing), standing.equal)
	}, v.reread(ctx, landing)
}

func (v *View) reread(ctx context.Context, landing []Landing) error {
	var numbers []int
	for _, l := range landing {
		if l.Number != 0 {
			numbers = append(numbers, l.Number)
		}
	}
	if len(numbers) > 0 && !v.isFresh(v.synced) {
		if err := v.syncPulls(ctx, v.newest.Add(-overlap)); err != nil {
			return err
		}
	}
	numbers = slices.DeleteFunc(numbers, func(number int) bool {
		known := v.reviews[number]
		return v.isFresh(known.read) && known.updated.Equal(v.pulls[number].Updated)
	})
	if err := v.readReviews(ctx, numbers...); err != nil {
		return err
	}
	for _, l := range landing {
		// Always: a red check that is being rerun can vanish for a moment.
		if _, judgedOn := v.checks[l.SHA]; judgedOn {
			if _, err := v.readChecks(ctx, l.SHA); err != nil {
				return err
			}
		}
	}
	return nil
}

// isFresh reports whether a fact was read a moment ago, in this pass, and after the checks whose
// success may be what lets the push go ahead.
func (v *View) isFresh(read time.Time) bool {
	return v.age(read) < justRead && read.After(v.began) && read.After(v.checked)
}

// Landing is a sha that is about to land, and its pull request if it has one.
type Landing struct {
	Number int
	SHA    object.ID
}

// standing is the part of a landing's facts that can change its verdict.
type standing struct {
	open, draft bool
	base        string
	head        object.ID
	reviews     checks.Reviews
	checks      map[[2]string]ci.State
}

func (s standing) equal(other standing) bool {
	return s.open == other.open && s.draft == other.draft && s.base == other.base && s.head == other.head &&
		s.reviews.Approvals == other.reviews.Approvals && slices.Equal(s.reviews.Objectors, other.reviews.Objectors) &&
		maps.Equal(s.checks, other.checks)
}

func (v *View) describe(landing []Landing) []standing {
	var all []standing
	for _, l := range landing {
		pull := v.pulls[l.Number]
		s := standing{
			open: pull.Open, draft: pull.Draft, base: pull.Base, head: pull.Head,
			reviews: life.TallyReviews(v.reviews[l.Number].value, pull.OpenedBy(), l.SHA), checks: map[[2]string]ci.State{},
		}
		for _, check := range v.checks[l.SHA].value {
			s.checks[[2]string{check.From, check.Name}] = check.State
		}
		all = append(all, s)
	}
	return all
}
