package land

import (
	"context"
	"errors"
	"fmt"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/land/merging"
	"landbot/internal/life"
	"landbot/internal/record"
)

// ErrRevertConflicts means that later commits changed what a revert would have to undo.
var ErrRevertConflicts = errors.New("the revert conflicts with later commits")

// Revert undoes a landing for the watch, with a signed commit. It skips the gate.
func (l *Lander) Revert(ctx context.Context, merge object.ID, landed record.Record, reason string) error {
	main, err := l.main(ctx, false)
	if err != nil {
		return err
	}
	undone, err := merging.Undo(ctx, l.Mirror.Git(), main.Tree, merge)
	if err != nil {
		return err
	}
	if len(undone.Conflicts) > 0 {
		return ErrRevertConflicts
	}
	revert, err := l.signRevert(ctx, record.Record{Reverts: merge, Reason: reason}, landed, undone.Tree, main.Commit)
	if err != nil {
		return err
	}
	return l.push(ctx, main.Commit, revert)
}

// signRevert completes a revert's record with what names the landing, and signs it.
func (l *Lander) signRevert(ctx context.Context, entry, landed record.Record, tree, onto object.ID) (object.ID, error) {
	entry.Kind, entry.Epic, entry.Ready, entry.Pull, entry.Request = record.Revert, landed.Epic, landed.Ready, landed.Pull, landed.Request
	return l.commit(ctx, entry, fmt.Sprintf("Revert %s (%s)", landed.Epic, entry.Reverts.Short()), tree, onto)
}

// considerRecall is consider for a REVERT line. Of the checks on an epic, only the fence and the gate apply.
func (l *Lander) considerRecall(ctx context.Context, onto *chain, request Request) (life.Outcome, merge, error) {
	undone, err := l.undo(ctx, onto.end(), request.Recall.Merge)
	if err != nil {
		return life.Outcome{}, merge{}, err
	}
	facts := checks.RecallFacts{
		Epic: request.Epic, Merge: request.Recall.Merge, Base: l.Branch, Conflicts: undone.facts.Conflicts, Changes: undone.facts.Changes,
		Fence: l.Policy.Fence, Approved: request.Approval != nil, Signed: len(l.Policy.OwnerKeys) > 0,
	}
	if len(facts.Fenced()) == 0 {
		request.Approval = nil // the record cites only an approval that was needed
	}
	findings := checks.JudgeRecall(facts)
	tip := gate.Tip{Key: request.Key, Commit: undone.commit, Tree: undone.tree, Waived: l.Policy.Gate == nil}
	return life.Outcome{Verdict: checks.VerdictOf(findings), Findings: findings}, merge{request: request, tip: tip}, nil
}

// undo is a trial commit that takes a landing back out of a tip.
func (l *Lander) undo(ctx context.Context, tip gate.Tip, landing object.ID) (merged, error) {
	return l.merges.get(mergeKey{onto: tip.Commit, sha: landing}, func() (m merged, err error) {
		undone, err := merging.Undo(ctx, l.Mirror.Git(), tip.Tree, landing)
		m.facts.Conflicts, m.tree = undone.Conflicts, undone.Tree
		if err != nil || len(undone.Conflicts) > 0 {
			return m, err
		}
		if m.facts.Changes, err = l.Mirror.Git().Diff(ctx, tip.Tree, m.tree); err != nil {
			return m, err
		}
		m.commit, err = l.scratch(ctx, m.tree, "Trial revert", tip.Commit)
		return m, err
	})
}

func (l *Lander) signRecall(ctx context.Context, m merge, tested record.Tested, onto object.ID) (object.ID, error) {
	request := m.request
	landing, err := l.Mirror.Git().ReadCommit(ctx, request.Recall.Merge)
	if err != nil {
		return "", err
	}
	landed, err := record.Parse(landing.Message)
	if err != nil {
		return "", err
	}
	entry := record.Record{Reverts: request.Recall.Merge, Reason: request.Recall.Reason, By: request.By, Tested: tested, Approval: request.Approval}
	return l.signRevert(ctx, entry, landed, m.tip.Tree, onto)
}
