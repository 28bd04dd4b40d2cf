package intake

import (
	"cmp"
	"context"
	"slices"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/land/gate"
	"landbot/internal/land/terms"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// ImpliesReady reports whether any rule lets something other than a line stand for READY.
func (in *Intake) ImpliesReady() bool {
	return slices.ContainsFunc(in.Policies, func(policy *config.Repo) bool {
		return slices.ContainsFunc(policy.Rules, func(rule config.Rule) bool { return rule.ReadyOn != config.ReadyOnLine })
	})
}

// HearImplied makes a request for each open pull request whose rule takes an approving review,
// or green checks, for its READY. Where no check is required, every head is green.
func (in *Intake) HearImplied(ctx context.Context) (failure error) {
	if err := in.SyncPulls(ctx); err != nil {
		return err
	}
	for _, pull := range in.OpenPulls() {
		cause, found, err := in.causeOfReady(ctx, pull)
		if err == nil && found {
			err = in.Imply(ctx, pull, life.ImpliedEpic(pull), cause)
		}
		failure = cmp.Or(failure, err)
	}
	return failure
}

// causeOfReady reports whether a pull request should be implied ready now, and by what.
func (in *Intake) causeOfReady(ctx context.Context, pull forge.Pull) (life.Cause, bool, error) {
	policy, epic := in.Policies.For(pull.Base), life.ImpliedEpic(pull)
	if policy == nil || pull.Draft {
		return life.Cause{}, false, nil
	}
	rules, err := in.Roles.Rules(ctx, policy, pull.OpenedBy())
	rule := terms.FirstRule(rules, epic, nil)
	if err != nil || rule == nil || rule.ReadyOn == config.ReadyOnLine {
		return life.Cause{}, false, err
	}
	if rule.ReadyOn == config.ReadyOnApproval {
		return in.approval(ctx, pull, epic, rule.Approvers)
	}
	// Green checks vouch for no stranger: without a user, such a rule is for the listed workers.
	if rule.User == "" {
		if listed, err := in.ByWorker(ctx, pull); err != nil || !listed {
			return life.Cause{}, false, err
		}
	}
	if spoken, err := in.SpokenFor(ctx, pull, epic, time.Time{}); err != nil || spoken {
		return life.Cause{}, false, err
	}
	if len(policy.RequiredChecks) == 0 {
		return life.Cause{By: pull.OpenedBy()}, true, nil // the gate is its test
	}
	results, err := in.Checks(ctx, pull.Head, gate.Required(policy.RequiredChecks))
	return life.Cause{By: pull.OpenedBy()}, ci.Worst(results).State == ci.Success, err
}

// approval is the newest approving review of the head. Like a new comment, a new one asks again.
func (in *Intake) approval(ctx context.Context, pull forge.Pull, epic protocol.EpicID, approvers []string) (life.Cause, bool, error) {
	review, approved, err := in.NewestApproval(ctx, pull, approvers)
	if err != nil || !approved {
		return life.Cause{}, false, err
	}
	spoken, err := in.SpokenFor(ctx, pull, epic, review.Text.Created)
	return life.Cause{By: review.Text.WrittenBy(), Review: review.Text.ID}, !spoken, err
}

// SpokenFor reports whether nothing should be implied about a pull request, given what has been
// said about it, or may have been.
func (in *Intake) SpokenFor(ctx context.Context, pull forge.Pull, epic protocol.EpicID, since time.Time) (bool, error) {
	book, err := in.Store.Book(ctx, in.Stored, in.Now(), life.SubjectOf(pull, epic))
	if err != nil {
		return false, err
	}
	return book.SpokenFor(pull, epic, since) || !in.Unheard(pull.Number, epic).IsZero(), nil
}

// Imply makes the request for a pull request's head that nobody wrote a line for.
func (in *Intake) Imply(ctx context.Context, pull forge.Pull, epic protocol.EpicID, cause life.Cause) error {
	return in.Store.Decide(ctx, in.Stored, life.SubjectOf(pull, epic), func(book *life.Book) { book.Imply(pull, epic, cause) })
}
