package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/view"
	"landbot/internal/land"
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// ImpliesReady reports whether any rule lets something other than a line stand for READY.
func (in *Intake) ImpliesReady() bool {
	return slices.ContainsFunc(in.Policies, func(policy *config.Repo) bool {
		return slices.ContainsFunc(policy.Rules, func(rule config.Rule) bool { return rule.ReadyOn != config.ReadyOnLine })
	})
}

// HearImplied makes a request for each open pull request whose rule takes an approving review,
// or green checks, for its READY.
func (in *Intake) HearImplied(ctx context.Context) (failure error) {
	if err := in.View.SyncPulls(ctx); err != nil {
		return err
	}
	for _, pull := range in.View.OpenPulls() {
		epic := protocol.EpicID(fmt.Sprintf("pr-%d", pull.Number))
		cause, err := in.causeOfReady(ctx, pull, epic)
		if err == nil && cause.By != "" {
			err = in.Imply(ctx, pull, epic, cause)
		}
		failure = cmp.Or(failure, err)
	}
	return failure
}

// Cause is what stands for a READY line.
type Cause struct {
	By     string
	Review int64 // the approving review, if it is one
}

// causeOfReady is the zero Cause unless a pull request should be implied ready now.
func (in *Intake) causeOfReady(ctx context.Context, pull forge.Pull, epic protocol.EpicID) (Cause, error) {
	policy := in.PolicyFor(pull.Base)
	if policy == nil || pull.Draft {
		return Cause{}, nil
	}
	rules, err := in.Roles.Rules(ctx, policy, pull.Author)
	rule := land.FirstRule(rules, epic, nil)
	if err != nil || rule == nil || rule.ReadyOn == config.ReadyOnLine {
		return Cause{}, err
	}
	// Green checks vouch for no stranger: without a user, such a rule is for the listed workers.
	if rule.User == "" && rule.ReadyOn == config.ReadyOnGreen {
		if listed, err := in.Roles.Among(ctx, pull.Author, policy.Workers...); err != nil || !listed {
			return Cause{}, err
		}
	}
	if rule.ReadyOn == config.ReadyOnApproval {
		return in.approval(ctx, pull, epic)
	}
	if spoken, err := in.Spoken(ctx, pull, epic, time.Time{}); err != nil || spoken {
		return Cause{}, err
	}
	results, err := in.View.Checks(ctx, pull.Head, gate.Required(policy.RequiredChecks))
	if err != nil || ci.Worst(results).State != ci.Success {
		return Cause{}, err
	}
	return Cause{By: pull.Author}, nil
}

// approval is the newest approving review of the head. Like a new comment, a new one asks again.
func (in *Intake) approval(ctx context.Context, pull forge.Pull, epic protocol.EpicID) (Cause, error) {
	reviews, err := in.View.ReviewsOf(ctx, pull.Number)
	for _, review := range slices.Backward(view.Standing(reviews, pull.Author)) {
		if review.Verdict != forge.Approved || review.Commit != pull.Head {
			continue
		}
		if spoken, err := in.Spoken(ctx, pull, epic, review.Text.Created); err != nil || spoken {
			return Cause{}, err
		}
		return Cause{By: review.Text.Author, Review: review.Text.ID}, nil
	}
	return Cause{}, err
}

// Spoken reports whether nothing should be implied about a pull request: its head has had a
// request, or the last word on its epic was a withdrawal. A refusal of what was said before since
// does not count.
func (in *Intake) Spoken(ctx context.Context, pull forge.Pull, epic protocol.EpicID, since time.Time) (bool, error) {
	requests, err := in.Store.PullRequests(ctx, in.Repo, pull.Number)
	if err != nil {
		return false, err
	}
	lines, err := in.Store.Lines(ctx, in.Repo, epic)
	if err != nil {
		return false, err
	}
	var lastReady life.Moment
	for _, request := range requests {
		answered := request.State == life.Refused && request.Said.At.Before(since)
		if request.Heeded && !answered && (request.SHA == pull.Head || request.Head == pull.Head && request.State.Open()) {
			return true, nil
		}
		if request.Heeded && request.Said.Text != impliedText {
			lastReady = request.Said
		}
	}
	withdrawn := false
	for _, line := range lines {
		if line.Verb == protocol.Brief {
			withdrawn = false
		} else if withdraws(line.Line) && reaches(line, life.Request{Author: pull.Author, Said: lastReady}) {
			withdrawn = true
		}
	}
	return withdrawn || in.Holds(pull.Number, epic), nil
}

// Unauthorised judges an open request's author again, since roles can change while it waits.
func (in *Intake) Unauthorised(ctx context.Context, policy *config.Repo, request life.Request) ([]checks.Finding, error) {
	if request.Said.Text == impliedText {
		return nil, nil
	}
	speaker, err := in.Roles.Speaker(ctx, policy, request.By)
	return checks.Unauthorised(speaker, request.Author), err
}

// impliedText stands for the id of the text that an implied READY does not have.
const impliedText = -1

// Imply makes the request for a pull request's head that nobody wrote a line for.
func (in *Intake) Imply(ctx context.Context, pull forge.Pull, epic protocol.EpicID, cause Cause) error {
	key := Key(fmt.Sprint(pull.Number), "implied", string(pull.Head), fmt.Sprint(cause.Review))
	request := in.newRequest(key, epic, pull.Head, pull, cause.By, life.Moment{At: pull.Updated.UTC(), Text: impliedText})
	return in.Store.Write(ctx, func(tx *store.Tx) error {
		if _, heard, err := tx.Request(ctx, in.Repo, key); err != nil || heard {
			return err
		}
		return in.open(ctx, tx, request, nil)
	})
}
