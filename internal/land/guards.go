package land

import (
	"context"
	"crypto/sha256"
	"io"

	"golang.org/x/sync/errgroup"

	"landbot/internal/checks"
	"landbot/internal/checks/hazard"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/guard"
	"landbot/internal/land/terms"
	"landbot/internal/logging"
	"landbot/internal/protocol"
)

// guardMemos is what the guards remember between passes. Each fact is kept under no more than it
// depends on, so that the costly ones outlive a rebuilt chain.
type guardMemos struct {
	oversized memo[growthKey, []checks.Oversized]
	markers   memo[[sha256.Size]byte, []hazard.Markers] // by the edits
	trees     memo[treesKey, checks.GuardFacts]
	notHeld   memo[mergeKey, []checks.Oversized]
	undone    memo[mergeKey, []checks.Undone]
}

type treesKey struct {
	before, after object.ID
	epic          string
}

func (m *guardMemos) sweep() {
	m.oversized.sweep()
	m.markers.sweep()
	m.trees.sweep()
	m.notHeld.sweep()
	m.undone.sweep()
}

// inspect reads a request's own work and, for the guards that are on, its merge. What needs the
// content of new files comes last, since the secret scan has read nearly all of that by then.
func (l *Lander) inspect(ctx context.Context, on checks.Guards, onto *chain, request Request, made merged, stacked []object.ID) (work checks.Work, facts checks.GuardFacts, err error) {
	repo, base := l.Mirror.Git(), onto.end()
	if on.Files {
		repo = repo.Sharing(hazard.Mark)
	}
	key := mergeKey{base.Commit, request.SHA, request.Epic.Key()}
	err = repo.WithReader(ctx, func(reader *git.Reader) error {
		merge := guard.Merge{
			Repo: repo, Reader: reader, Epic: request.Epic, Layout: terms.Layout(l.Policy),
			Onto: base.Commit, Before: base.Tree, After: made.tree, Edits: made.edits,
		}
		group, both := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			defer logging.Recover(&err)
			work, err = l.work(both, repo, base.Commit, request, made, stacked)
			return err
		})
		group.Go(func() (err error) {
			defer logging.Recover(&err)
			if on.Files {
				facts, err = l.guards.trees.get(treesKey{base.Tree, made.tree, key.epic}, merge.Tree)
			}
			if on.Undo && err == nil {
				facts.Undone, err = l.guards.undone.get(key, func() ([]checks.Undone, error) { return merge.Undone(both, onto.epics(), l.generated) })
			}
			return err
		})
		if err := group.Wait(); err != nil || !on.Files {
			return err
		}
		return l.guards.contents(ctx, merge, key, made, on.MaxFileSize, &facts)
	})
	return work, facts, err
}

// contents adds the conflict markers and the large blobs.
func (m *guardMemos) contents(ctx context.Context, merge guard.Merge, key mergeKey, made merged, limit int64, facts *checks.GuardFacts) (err error) {
	if facts.Markers, err = m.markers.get(editsKey(merge.Edits), merge.Markers); err != nil {
		return err
	}
	oversized, err := m.oversized.get(made.growth.key(key.sha), func() ([]checks.Oversized, error) { return merge.Oversized(made.patches, limit) })
	if err != nil {
		return err
	}
	facts.Oversized, err = m.notHeld.get(key, func() ([]checks.Oversized, error) { return merge.NotHeld(ctx, oversized) })
	return err
}

func editsKey(edits []object.Edit) [sha256.Size]byte {
	hash := sha256.New()
	for _, edit := range edits {
		_, _ = io.WriteString(hash, string(edit.OldMode)+string(edit.OldID)+string(edit.NewMode)+string(edit.NewID)+edit.Path+"\x00")
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// epics names the chain's merges, which carry no record yet.
func (c *chain) epics() map[object.ID]protocol.EpicID {
	epics := map[object.ID]protocol.EpicID{}
	for _, merge := range c.merges {
		epics[merge.tip.Commit] = merge.request.Epic
	}
	return epics
}
