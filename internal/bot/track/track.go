// Package track follows the work that has not said READY yet, for the dashboard, the desk and
// ready_after_quiet: which epic each worker's pull request holds, and when its branch last moved.
package track

import (
	"cmp"
	"context"
	"errors"
	"time"

	"landbot/internal/bot/intake"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/land/hosted"
	"landbot/internal/land/terms"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// Tracker follows one repository. It is not safe for concurrent use.
type Tracker struct {
	Repo   string // as the store knows it
	Store  *store.Store
	Hosted *hosted.Repo
	Intake *intake.Intake
	Now    func() time.Time

	tracked map[int]life.Work // by pull request; Epic is empty if nothing names one
}

// Step notes where the workers' open pull requests, and the branches that briefs name, stand now.
// It reports whether it took a quiet one for READY.
func (t *Tracker) Step(ctx context.Context, pulls []forge.Pull) (implied bool, err error) {
	epics, err := t.Store.ActiveEpics(ctx, t.Repo)
	if err != nil {
		return false, err
	}
	known := newEpicIndex(epics)
	tracked := map[int]life.Work{}
	defer func() { t.tracked = tracked }()
	for _, pull := range pulls {
		policy, head := t.Hosted.Policies.For(pull.Base), t.Hosted.LiveHead(pull)
		if policy == nil || head == "" || t.Hosted.Mirror.Tip(pull.Base) == "" {
			continue
		}
		work := t.tracked[pull.Number]
		if work.Head != head {
			if work, err = t.read(ctx, policy, pull, known.of(pull)); err != nil {
				return implied, err
			}
			if err := t.note(ctx, work, &pull); err != nil {
				return implied, err
			}
		}
		tracked[pull.Number] = work
		quiet, err := t.implyIfQuiet(ctx, policy, pull, work)
		implied = implied || quiet
		if err != nil {
			return implied, err
		}
	}
	for _, epic := range epics {
		if _, open := tracked[epic.Number]; !open && err == nil {
			err = t.followBranch(ctx, epic)
		}
	}
	return implied, err
}

// followBranch follows an epic that has no open pull request: a brief names its branch.
func (t *Tracker) followBranch(ctx context.Context, epic life.Epic) error {
	if epic.EndsWithItsPull() {
		pull, err := t.Hosted.Pull(ctx, epic.Number)
		if err == nil && !pull.Open {
			err = t.Store.Decide(ctx, t.Repo, life.SubjectOf(pull, epic.ID), func(book *life.Book) { book.NoteClosed(epic.ID, pull) })
		}
		if err != nil {
			return err
		}
	}
	head := t.Hosted.Mirror.Tip(epic.Branch)
	if head == "" || head == epic.Head {
		return nil
	}
	file, err := land.ReadHandoff(ctx, t.Hosted.Mirror.Git(), terms.Layout(t.Hosted.Policies[0]), epic.ID, head, nil)
	if err != nil {
		return err
	}
	return t.note(ctx, life.Work{Epic: epic.ID, Head: head, Handoff: file.Content}, nil)
}

// epicIndex finds the epic that the store already ties to a pull request or its branch.
type epicIndex struct {
	byNumber map[int]protocol.EpicID
	byBranch map[string]protocol.EpicID
}

func newEpicIndex(epics []life.Epic) epicIndex {
	index := epicIndex{map[int]protocol.EpicID{}, map[string]protocol.EpicID{}}
	for _, epic := range epics {
		index.byNumber[epic.Number], index.byBranch[epic.Branch] = epic.ID, epic.ID
	}
	return index
}

func (i epicIndex) of(pull forge.Pull) protocol.EpicID {
	if pull.Fork {
		return i.byNumber[pull.Number]
	}
	return cmp.Or(i.byNumber[pull.Number], i.byBranch[pull.Branch])
}

// read names a pull request's epic: the known one, else that of the handoff which it changes,
// else the id that its title starts with.
func (t *Tracker) read(ctx context.Context, policy *config.Repo, pull forge.Pull, known protocol.EpicID) (life.Work, error) {
	repo, layout := t.Hosted.Mirror.Git(), terms.Layout(policy)
	work := life.Work{Head: t.Hosted.LiveHead(pull), Epic: known}
	if known != "" && policy.Desk == nil && policy.ReadyAfterQuiet == 0 {
		return work, nil
	}
	bases, err := repo.MergeBases(ctx, work.Head, t.Hosted.Mirror.Tip(pull.Base))
	if err != nil || len(bases) == 0 {
		return work, err
	}
	changes, err := repo.Diff(ctx, bases[0], work.Head)
	if err != nil {
		return work, err
	}
	for _, change := range changes {
		epic, isHandoff := layout.HandoffOf(change.Path)
		if !isHandoff || known != "" && !known.Is(epic) {
			continue
		}
		file, err := land.ReadHandoff(ctx, repo, layout, epic, work.Head, []object.Change{change})
		if err != nil {
			return work, err
		}
		// Stacked work holds its predecessors' handoffs too; its own names its branch.
		if file.Content != nil && (known != "" || file.Content.Branch == pull.Branch) {
			work.Epic, work.Handoff = epic, file.Content
			return work, nil
		}
	}
	work.Epic = cmp.Or(known, life.EpicOfTitle(pull.Title))
	return work, nil
}

func (t *Tracker) note(ctx context.Context, work life.Work, pull *forge.Pull) error {
	if work.Epic == "" {
		return nil
	}
	subject := life.Subject{Epics: []protocol.EpicID{work.Epic}}
	return t.Store.Decide(ctx, t.Repo, subject, func(book *life.Book) { book.NoteWork(work, pull) })
}

// implyIfQuiet takes a quiet, mergeable pull request for READY. Every check still runs.
func (t *Tracker) implyIfQuiet(ctx context.Context, policy *config.Repo, pull forge.Pull, work life.Work) (bool, error) {
	if policy.ReadyAfterQuiet == 0 {
		return false, nil
	}
	id := cmp.Or(work.Epic, life.ImpliedEpic(pull))
	epic, _, err := t.Store.Epic(ctx, t.Repo, id)
	if err != nil || !life.Quiet(pull, work, epic, policy.ReadyAfterQuiet, t.Now()) {
		return false, err
	}
	if spoken, err := t.Intake.SpokenFor(ctx, pull, id, time.Time{}); err != nil || spoken {
		return false, err
	}
	merged, err := t.Hosted.Mirror.Git().Merge(ctx, t.Hosted.Mirror.Tip(pull.Base), work.Head, nil)
	if errors.Is(err, git.ErrUnrelated) || len(merged.Conflicts) > 0 {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, t.Intake.Imply(ctx, pull, id, life.Cause{By: pull.OpenedBy()})
}
