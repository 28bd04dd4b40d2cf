// Package track follows the work that has not said READY yet, for the dashboard, the desk and
// ready_after_quiet: which epic each worker's pull request holds, what it changes, and when it last moved.
package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"landbot/internal/bot/collisions"
	"landbot/internal/bot/intake"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/land"
	"landbot/internal/land/hosted"
	"landbot/internal/land/merging"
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

	tracked map[int]reading // by pull request
	finder  *collisions.Finder
}

// Step notes where the workers' open pull requests, and the branches that briefs name, stand now.
// It reports whether it took a quiet one for READY. One that cannot be read keeps no other waiting.
func (t *Tracker) Step(ctx context.Context, pulls []forge.Pull) (implied bool, failure error) {
	epics, err := t.Store.ActiveEpics(ctx, t.Repo)
	if err != nil {
		return false, err
	}
	known, open := newEpicIndex(epics), map[int]bool{}
	var compared []collisions.Pull
	for _, pull := range pulls {
		policy, head, onto := t.Hosted.Policies.For(pull.Base), t.Hosted.LiveHead(pull), t.Hosted.Mirror.Tip(pull.Base)
		if policy == nil || head == "" || onto == "" {
			continue
		}
		open[pull.Number] = true
		work, err := t.followPull(ctx, policy, pull, known.of(pull))
		if err == nil {
			compared = append(compared, collisions.Pull{
				Number: pull.Number, Epic: cmp.Or(work.Epic, known.of(pull)), Head: head, Paths: work.paths, Base: pull.Base, Onto: onto, Policy: policy,
			})
			var quiet bool
			quiet, err = t.implyIfQuiet(ctx, policy, pull, work.Work)
			implied = implied || quiet
		}
		if allWouldFail(ctx, err) {
			return implied, err
		}
		failure = cmp.Or(failure, err)
	}
	maps.DeleteFunc(t.tracked, func(number int, _ reading) bool { return !open[number] })
	for _, epic := range epics {
		if open[epic.Number] {
			continue
		}
		err := t.followBranch(ctx, epic)
		if allWouldFail(ctx, err) {
			return implied, err
		}
		failure = cmp.Or(failure, err)
	}
	if t.finder == nil {
		t.finder = &collisions.Finder{Repo: t.Repo, Store: t.Store, Now: t.Now}
	}
	return implied, cmp.Or(failure, t.finder.Step(ctx, t.Hosted.Mirror.Git(), compared))
}

func allWouldFail(ctx context.Context, err error) bool {
	return err != nil && (forge.IsRateLimit(err) || ctx.Err() != nil)
}

// followPull reads and notes a pull request, unless its head and its base are as they were.
func (t *Tracker) followPull(ctx context.Context, policy *config.Repo, pull forge.Pull, known protocol.EpicID) (reading, error) {
	work := t.tracked[pull.Number]
	if work.Head == t.Hosted.LiveHead(pull) && work.base == pull.Base {
		return work, nil
	}
	work, err := t.read(ctx, policy, pull, known)
	if err == nil {
		err = t.note(ctx, work.Work, &pull)
	}
	if err != nil {
		return work, fmt.Errorf("follow #%d: %w", pull.Number, err)
	}
	if t.tracked == nil {
		t.tracked = map[int]reading{}
	}
	t.tracked[pull.Number] = work
	return work, nil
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
	merged, err := merging.Merge(ctx, t.Hosted.Mirror.Git(), policy, t.Hosted.Mirror.Tip(pull.Base), work.Head)
	if errors.Is(err, git.ErrUnrelated) || len(merged.Conflicts) > 0 || merged.Aided() {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, t.Intake.Imply(ctx, pull, id, life.Cause{By: pull.OpenedBy()})
}
