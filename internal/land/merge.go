package land

import (
	"context"
	"errors"
	"fmt"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/merging"
)

type mergeKey struct {
	onto, sha object.ID
	epic      string
}

// resultKey names a tree and no commit, so that a merge outlives a landing of those before it.
type resultKey struct {
	onto object.ID
	growthKey
}

// merged is a sha merged onto a commit.
type merged struct {
	growth
	patches  []git.Patch // of brought
	facts    checks.MergeFacts
	edits    []object.Edit // facts.Changes, with what each replaces
	tree     object.ID
	commit   object.ID // unsigned; empty if the merge is not clean
	restores object.ID // the revert that it undoes
	resolved bool      // it is clean only because a conflict was settled
	result   merging.Result
	key      resultKey // zero without a result
}

// mergeOnto is git's own merge of a request onto the end of a chain, after bringing back the epic's
// reverted work if the request builds on that.
func (l *Lander) mergeOnto(ctx context.Context, onto *chain, request Request) (merged, error) {
	m, err := l.merges.get(mergeKey{onto.end().Commit, request.SHA, request.Epic.Key()}, func() (merged, error) { return l.mergeAfresh(ctx, onto, request) })
	if err == nil && m.key != (resultKey{}) {
		// They are wanted again once main moves, however many passes come before that.
		l.results.keep(m.key, m.result)
		l.weights.keep(m.key.growthKey, weighed{patches: m.patches})
	}
	return m, err
}

func (l *Lander) mergeAfresh(ctx context.Context, onto *chain, request Request) (m merged, err error) {
	base, repo := onto.end(), l.Mirror.Git()
	if m.growth, err = l.growthOf(ctx, onto, request.SHA); err != nil {
		return m, err
	}
	if m.patches, err = l.weigh(ctx, request.SHA, m.growth); err != nil {
		return m, err
	}
	if m.restores, m.facts.Lost, err = l.reverted(ctx, onto, request, m.brought); err != nil {
		return m, err
	}
	if len(m.brought) == 0 && m.restores == "" && len(m.facts.Lost) == 0 {
		return m, errContained
	}
	ours, conflicts, err := l.restoring(ctx, base.Tree, m.restores, request.Epic)
	if err != nil || len(conflicts) > 0 {
		m.facts.Conflicts = conflicts
		return m, err
	}
	key := resultKey{ours, m.growth.key(request.SHA)}
	m.result, err = l.results.get(key, func() (merging.Result, error) {
		standIn, err := l.standIn(ctx, onto, ours, m.growth)
		if err != nil {
			return merging.Result{}, err
		}
		return l.merger.Merge(ctx, repo, l.Policy, merging.Onto{Commit: standIn, Tree: ours}, request.SHA)
	})
	m.facts.Unrelated = errors.Is(err, git.ErrUnrelated)
	if m.facts.Unrelated {
		return m, nil
	}
	if err != nil {
		return m, err
	}
	m.key, m.facts.Conflicts = key, m.result.Conflicts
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
}

// mostForeseen bounds the merges that are held in memory before their turn.
const mostForeseen = 256

// foresee has git make in one process the merges of requests that are all to go onto one commit.
// It only saves time: whatever goes wrong here goes wrong again in that request's own turn.
func (l *Lander) foresee(ctx context.Context, onto *chain, requests []Request) {
	var pairs []git.Pair
	for _, request := range requests {
		if l.merges.has(mergeKey{onto.end().Commit, request.SHA, request.Epic.Key()}) {
			continue
		}
		growth, err := l.growthOf(ctx, onto, request.SHA)
		if err != nil || len(growth.roots) == 0 || l.results.has(resultKey{onto.end().Tree, growth.key(request.SHA)}) {
			continue
		}
		if _, err := l.weigh(ctx, request.SHA, growth); err != nil {
			continue
		}
		if standIn, err := l.standIn(ctx, onto, onto.end().Tree, growth); err == nil {
			pairs = append(pairs, git.Pair{Ours: standIn, Theirs: request.SHA})
		}
	}
	if len(pairs) > 1 {
		l.merger.Foresee(ctx, l.Mirror.Git(), pairs)
	}
}

// mergeTrees merges two commits under the branch's policy. Those that are too far apart for that conflict.
func (l *Lander) mergeTrees(ctx context.Context, ours, theirs object.ID) (merging.Result, error) {
	if far, err := TooFarApart(ctx, l.Mirror.Git(), ours, theirs); err != nil || far {
		return merging.Result{Conflicts: []string{"."}}, err
	}
	return l.merger.Merge(ctx, l.Mirror.Git(), l.Policy, merging.Onto{Commit: ours}, theirs)
}

// scratch writes an unsigned commit without a record, which no hook will take.
func (l *Lander) scratch(ctx context.Context, tree object.ID, subject string, parents ...object.ID) (object.ID, error) {
	return l.scratchAt(ctx, l.Now(), tree, subject, parents...)
}

// scratchAt dates it no earlier than its parents, whatever the clock says, since git's walks assume that.
func (l *Lander) scratchAt(ctx context.Context, at time.Time, tree object.ID, subject string, parents ...object.ID) (object.ID, error) {
	commit := object.Commit{Tree: tree, Parents: parents, Time: at, Message: subject + "\n"}
	for _, id := range parents {
		parent, err := l.Mirror.Git().ReadCommit(ctx, id)
		if err != nil {
			return "", err
		}
		if parent.Time.After(commit.Time) {
			commit.Time = parent.Time
		}
	}
	return l.Mirror.Git().WriteCommit(ctx, commit.Encode())
}
