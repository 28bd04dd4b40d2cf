package track

import (
	"cmp"
	"context"

	"landbot/internal/bot/collisions"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/land/terms"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// reading is what a pull request's head holds, beyond the branch that it targets.
type reading struct {
	life.Work // Epic is empty if nothing names one
	base      string
	paths     []string // only where collisions are wanted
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
func (t *Tracker) read(ctx context.Context, policy *config.Repo, pull forge.Pull, known protocol.EpicID) (reading, error) {
	repo, layout := t.Hosted.Mirror.Git(), terms.Layout(policy)
	work := reading{Work: life.Work{Head: t.Hosted.LiveHead(pull), Epic: known}, base: pull.Base}
	if known != "" && policy.Desk == nil && policy.ReadyAfterQuiet == 0 {
		return work, nil
	}
	bases, err := repo.MergeBases(ctx, work.Head, t.Hosted.Mirror.Tip(pull.Base))
	if err != nil || len(bases) == 0 {
		return work, err
	}
	if far, err := land.TooFarApart(ctx, repo, bases[0], work.Head); err != nil || far {
		work.Epic = cmp.Or(known, life.EpicOfTitle(pull.Title))
		return work, err
	}
	changes, err := repo.Diff(ctx, bases[0], work.Head)
	if err == nil && collisions.Wanted(policy) {
		work.paths, err = collisions.Paths(ctx, repo, work.Head, changes)
	}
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
