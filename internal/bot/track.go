package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"landbot/internal/bot/intake"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// trackedPull is what a worker's pull request holds at one head.
type trackedPull struct {
	head    object.ID
	epic    protocol.EpicID // empty if nothing names one
	handoff *protocol.Handoff
}

// track follows the work that has not said READY yet, for the dashboard, the desk and
// ready_after_quiet: which epic each worker's pull request holds, and when its branch last moved.
func (r *repo) track(ctx context.Context, pulls []forge.Pull) error {
	epics, err := r.bot.Store.ActiveEpics(ctx, r.name)
	if err != nil {
		return err
	}
	known := newEpicIndex(epics)
	tracked := map[int]trackedPull{}
	defer func() { r.tracked = tracked }()
	for _, pull := range pulls {
		policy, head := r.intake.PolicyFor(pull.Base), r.liveHead(pull)
		if policy == nil || head == "" || r.mirror.Tip(pull.Base) == "" {
			continue
		}
		found := r.tracked[pull.Number]
		if found.head != head {
			if found, err = r.read(ctx, policy, pull, known.of(pull)); err != nil {
				return err
			}
			if err := r.note(ctx, found, &pull); err != nil {
				return err
			}
		}
		tracked[pull.Number] = found
		if err := r.implyIfQuiet(ctx, policy, pull, found); err != nil {
			return err
		}
	}
	return r.trackBranches(ctx, epics, tracked)
}

// trackBranches follows the epics that have no open pull request: a brief names their branch.
func (r *repo) trackBranches(ctx context.Context, epics []life.Epic, tracked map[int]trackedPull) error {
	for _, epic := range epics {
		if _, open := tracked[epic.Number]; open {
			continue
		}
		if epic.Number != 0 {
			if err := r.noteIfClosed(ctx, epic); err != nil {
				return err
			}
		}
		if head := r.mirror.Tip(epic.Branch); head != "" && head != epic.Head {
			file, err := land.ReadHandoff(ctx, r.mirror.Git(), land.Layout(r.policies[0]), epic.ID, head, nil)
			if err == nil {
				err = r.note(ctx, trackedPull{head: head, epic: epic.ID, handoff: file.Content}, nil)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// noteIfClosed ends an epic whose pull request was closed with no landing in sight.
func (r *repo) noteIfClosed(ctx context.Context, epic life.Epic) error {
	if epic.State == life.EpicReverted || epic.State == life.EpicQueued || epic.State == life.EpicWaiting {
		return nil
	}
	if pull, err := r.view.Pull(ctx, epic.Number); err != nil || pull.Open {
		return err
	}
	return r.bot.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.EditEpic(ctx, r.name, epic.ID, func(stored *life.Epic) {
			if stored.State == epic.State && stored.Number == epic.Number {
				stored.State = life.EpicCancelled
			}
		})
	})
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
func (r *repo) read(ctx context.Context, policy *config.Repo, pull forge.Pull, known protocol.EpicID) (trackedPull, error) {
	repo, layout := r.mirror.Git(), land.Layout(policy)
	found := trackedPull{head: r.liveHead(pull), epic: known}
	if known != "" && policy.Desk == nil && policy.ReadyAfterQuiet == 0 {
		return found, nil
	}
	bases, err := repo.MergeBases(ctx, found.head, r.mirror.Tip(pull.Base))
	if err != nil || len(bases) == 0 {
		return found, err
	}
	changes, err := repo.Diff(ctx, bases[0], found.head)
	if err != nil {
		return found, err
	}
	for _, change := range changes {
		epic, isHandoff := layout.HandoffOf(change.Path)
		if !isHandoff || known != "" && !known.Is(epic) {
			continue
		}
		file, err := land.ReadHandoff(ctx, repo, layout, epic, found.head, []object.Change{change})
		if err != nil {
			return found, err
		}
		// Stacked work holds its predecessors' handoffs too; its own names its branch.
		if file.Content != nil && (known != "" || file.Content.Branch == pull.Branch) {
			found.epic, found.handoff = epic, file.Content
			return found, nil
		}
	}
	if id, _, titled := strings.Cut(pull.Title, ":"); titled && known == "" {
		found.epic, _ = protocol.ParseEpicID(id)
	}
	return found, nil
}

// note stores a new head of an epic's work. pull is nil if it has none.
func (r *repo) note(ctx context.Context, found trackedPull, pull *forge.Pull) error {
	if found.epic == "" {
		return nil
	}
	return r.bot.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.EditEpic(ctx, r.name, found.epic, func(epic *life.Epic) {
			if !epic.State.Active() && (pull == nil || pull.Number == epic.Number || found.head == epic.SHA) {
				return // the forge is slow to close what has ended
			}
			resumed := epic.Head != "" && epic.Head != found.head && found.head != epic.SHA &&
				slices.Contains([]life.EpicState{life.EpicReturned, life.EpicReverted, life.EpicPaused}, epic.State)
			if resumed && !epic.Stopped || !epic.State.Active() {
				epic.State, epic.Checks = life.EpicWorking, nil
			}
			if pull != nil {
				intake.Attach(epic, *pull)
				epic.Thread = pull.Number
			}
			if epic.Head != found.head {
				epic.Head, epic.HeadMoved = found.head, tx.Now
			}
			if found.handoff != nil {
				epic.Session, epic.Questions = found.handoff.Session, found.handoff.Questions
			}
		})
	})
}

// implyIfQuiet takes a quiet, mergeable pull request for READY. Every check still runs.
func (r *repo) implyIfQuiet(ctx context.Context, policy *config.Repo, pull forge.Pull, found trackedPull) error {
	if policy.ReadyAfterQuiet == 0 || pull.Draft || pull.Head != found.head || found.handoff != nil && found.handoff.Status == "blocked" {
		return nil
	}
	epic := cmp.Or(found.epic, protocol.EpicID(fmt.Sprintf("pr-%d", pull.Number)))
	stored, _, err := r.bot.Store.Epic(ctx, r.name, epic)
	if now := r.bot.Now(); err != nil || now.Sub(pull.Updated) < policy.ReadyAfterQuiet || now.Sub(stored.HeadMoved) < policy.ReadyAfterQuiet {
		return err
	}
	if spoken, err := r.intake.Spoken(ctx, pull, epic, time.Time{}); err != nil || spoken {
		return err
	}
	merged, err := r.mirror.Git().Merge(ctx, r.mirror.Tip(pull.Base), found.head, nil)
	if errors.Is(err, git.ErrUnrelated) || len(merged.Conflicts) > 0 {
		return nil
	}
	if err != nil {
		return err
	}
	defer r.hurry()
	return r.intake.Imply(ctx, pull, epic, intake.Cause{By: pull.Author})
}
