package view

import (
	"context"
	"errors"
	"slices"

	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/internal/git/object"
)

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
	if known := v.checks[commit]; known.read.After(v.began) && v.age(known.read) < justRead {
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
		v.checked = v.now()
		v.checks[commit] = fact[[]ci.Check]{reported, v.checked}
	}
	return reported, err
}

// Protection is what the forge's own rules ask of a pull request into a branch.
func (v *View) Protection(ctx context.Context, branch string) (int, []ci.Required, error) {
	protection, err := v.knownProtection(ctx, branch)
	return protection.Approvals, protection.Checks, err
}

// WantsUpToDate reports whether those rules ask that a pull request hold the branch's tip.
func (v *View) WantsUpToDate(ctx context.Context, branch string) (bool, error) {
	protection, err := v.knownProtection(ctx, branch)
	return protection.UpToDate, err
}

func (v *View) knownProtection(ctx context.Context, branch string) (forge.Protection, error) {
	known := v.protection[branch]
	if v.age(known.read) < protectionLife || known.read.After(v.began) {
		return known.value, nil
	}
	return v.readProtection(ctx, branch)
}

func (v *View) readProtection(ctx context.Context, branch string) (forge.Protection, error) {
	protection, err := v.repo.Protection(ctx, branch)
	if err == nil {
		v.protection[branch] = fact[forge.Protection]{protection, v.now()}
	}
	return protection, err
}
