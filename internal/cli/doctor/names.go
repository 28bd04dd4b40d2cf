package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
)

const (
	// sampledPulls is how many of a branch's newest pull requests show what CI calls its checks.
	sampledPulls = 3
	samplePeriod = 14 * 24 * time.Hour
)

// compareNames looks for the checks that landings wait for among those that CI has lately reported.
func compareNames(ctx context.Context, api forge.Repo, lanes []lane) []Result {
	recent := sync.OnceValues(func() ([]forge.Pull, error) { return api.PullsSince(ctx, time.Now().Add(-samplePeriod)) })
	var results []Result
	for _, l := range lanes {
		protection, _ := api.Protection(ctx, l.branch) // the diagnosis says if it cannot be read
		if required := append(gate.Required(l.policy.RequiredChecks), protection.Checks...); len(required) > 0 {
			pulls, err := recent()
			results = append(results, compareOn(ctx, api, sought{"required checks", "pull requests into " + l.branch, checks.CorrectRequired, Fail, required}, headsInto(l.branch, pulls), err)...)
		}
		if watch := l.policy.Watch; watch != nil {
			fix := "Correct the names under watch.checks, or make CI run on pushes to " + l.branch + "."
			results = append(results, compareOn(ctx, api, sought{"watch", l.branch, fix, Warning, gate.Required(watch.Checks)}, []object.ID{l.tip}, nil)...)
		}
	}
	return results
}

func headsInto(branch string, pulls []forge.Pull) []object.ID {
	pulls = slices.DeleteFunc(slices.Clone(pulls), func(pull forge.Pull) bool { return pull.Base != branch || pull.Head == "" })
	slices.SortFunc(pulls, func(a, b forge.Pull) int { return b.Updated.Compare(a.Updated) })
	var heads []object.ID
	for _, pull := range pulls[:min(len(pulls), sampledPulls)] {
		heads = append(heads, pull.Head)
	}
	return heads
}

func compareOn(ctx context.Context, api forge.Repo, s sought, commits []object.ID, err error) []Result {
	var reported []ci.Check
	for _, commit := range commits {
		found, unread := api.Checks(ctx, commit)
		if !errors.Is(unread, forge.ErrNotFound) {
			reported, err = append(reported, found...), cmp.Or(err, unread)
		}
	}
	if err != nil {
		return []Result{unknown(s.check, err.Error(), "Run doctor again once the forge answers.")}
	}
	return s.among(reported)
}

// sought is a list of checks in the config, and where they should appear.
type sought struct {
	check, where, fix string
	misnamed          Status // for one that seems to run under another name
	required          []ci.Required
}

// among says which of the checks are missing from those that were reported.
func (s sought) among(reported []ci.Check) []Result {
	reported = slices.DeleteFunc(slices.Clone(reported), func(check ci.Check) bool { return check.Name == forge.StatusName })
	var results []Result
	for _, result := range ci.Evaluate(s.required, reported) {
		detail := fmt.Sprintf("%s has not appeared on %s%s", result.Name, s.where, checks.SeenInstead(result))
		switch {
		case result.State != ci.Missing:
		case result.Misnamed():
			results = append(results, Result{Check: s.check, Status: s.misnamed, Detail: detail, Fix: s.fix})
		case result.PassedOver():
			results = append(results, warned(s.check, detail, s.fix))
		default:
			results = append(results, unknown(s.check, detail, "Run doctor again once CI has run there."))
		}
	}
	if len(results) == 0 {
		return []Result{passed(s.check, "each has appeared on "+s.where)}
	}
	return results
}
