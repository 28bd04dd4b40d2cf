package land

import (
	"context"
	"errors"
	"fmt"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/merging"
)

type mergeKey struct {
	onto, sha object.ID
	epic      string
}

// merged is a sha merged onto a commit.
type merged struct {
	facts    checks.MergeFacts
	edits    []object.Edit // facts.Changes, with what each replaces
	brought  git.Graph
	tree     object.ID
	commit   object.ID // unsigned; empty if the merge is not clean
	restores object.ID // the revert that it undoes
	resolved bool      // it is clean only because a conflict was settled
	result   merging.Result
}

// mergeOnto is git's own merge of a request onto the end of a chain, after bringing back the epic's
// reverted work if the request builds on that.
func (l *Lander) mergeOnto(ctx context.Context, onto *chain, request Request) (merged, error) {
	base := onto.end()
	return l.merges.get(mergeKey{base.Commit, request.SHA, request.Epic.Key()}, func() (m merged, err error) {
		repo := l.Mirror.Git()
		if m.brought, err = repo.Brought(ctx, base.Commit, request.SHA); err != nil {
			return m, err
		}
		if m.restores, m.facts.Lost, err = l.reverted(ctx, onto, request, m.brought); err != nil {
			return m, err
		}
		if len(m.brought) == 0 && m.restores == "" && len(m.facts.Lost) == 0 {
			return m, errContained
		}
		ours, conflicts, err := l.restoring(ctx, base, m.restores, request.Epic)
		if err != nil || len(conflicts) > 0 {
			m.facts.Conflicts = conflicts
			return m, err
		}
		target := merging.Onto{Commit: ours}
		if ours == base.Commit {
			target.Tree = base.Tree
		}
		m.result, err = l.merger.Merge(ctx, repo, l.Policy, target, request.SHA)
		m.facts.Unrelated = errors.Is(err, git.ErrUnrelated)
		if m.facts.Unrelated {
			return m, nil
		}
		if err != nil {
			return m, err
		}
		m.facts.Conflicts = m.result.Conflicts
		if len(m.facts.Conflicts) > 0 {
			m.facts.Clashes, err = l.clashesOf(ctx, onto, request.SHA, m.result, m.facts.Conflicts)
			return m, err
		}
		m.tree, m.resolved, m.facts.Resolved = m.result.Tree, m.result.Aided(), m.result.Resolved
		if m.edits, err = repo.Edits(ctx, base.Tree, m.tree); err != nil {
			return m, err
		}
		l.merger.Follow(base.Tree, m.tree, m.edits)
		m.facts.Changes = object.ChangesOf(m.edits)
		m.commit, err = l.scratch(ctx, m.tree, fmt.Sprintf("Trial merge of %s", request.Epic), base.Commit, request.SHA)
		return m, err
	})
}

// mergeTrees merges two commits under the branch's policy.
func (l *Lander) mergeTrees(ctx context.Context, ours, theirs object.ID) (merging.Result, error) {
	return l.merger.Merge(ctx, l.Mirror.Git(), l.Policy, merging.Onto{Commit: ours}, theirs)
}

// scratch writes an unsigned commit without a record, which no hook will take. It is no older than
// its parents, whatever the clock says, since git's walks assume that.
func (l *Lander) scratch(ctx context.Context, tree object.ID, subject string, parents ...object.ID) (object.ID, error) {
	commit := object.Commit{Tree: tree, Parents: parents, Time: l.Now(), Message: subject + "\n"}
	err := l.Mirror.Git().ReadObjects(ctx, parents, func(_ object.ID, raw []byte) error {
		parent, unparsed := object.ParseCommit(raw)
		if unparsed == nil && parent.Time.After(commit.Time) {
			commit.Time = parent.Time
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return l.Mirror.Git().WriteCommit(ctx, commit.Encode())
}
