package land

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"landbot/internal/checks"
	"landbot/internal/checks/hazard"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/guard"
	"landbot/internal/land/terms"
	"landbot/internal/protocol"
)

// guardMemos is what the guards remember between passes. Each fact is kept under no more than it
// depends on, so that the costly ones outlive a rebuilt chain.
type guardMemos struct {
	oversized memo[string, []checks.Oversized]          // by the commits brought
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

// guard gathers the facts for the guards that are on. It starts no git for those it remembers.
func (l *Lander) guard(ctx context.Context, on checks.Guards, onto *chain, request Request, made merged) (facts checks.GuardFacts, err error) {
	repo, base := l.Mirror.Git(), onto.end()
	key := mergeKey{base.Commit, request.SHA, request.Epic.Key()}
	err = repo.WithReader(ctx, func(reader *git.Reader) (err error) {
		merge := guard.Merge{
			Repo: repo, Reader: reader, Epic: request.Epic, Layout: terms.Layout(l.Policy),
			Onto: base.Commit, Before: base.Tree, After: made.tree, Edits: made.edits,
		}
		if on.Files {
			if facts, err = l.guards.files(ctx, merge, key, made.brought, on.MaxFileSize); err != nil {
				return err
			}
		}
		if on.Undo {
			facts.Undone, err = l.guards.undone.get(key, func() ([]checks.Undone, error) { return merge.Undone(ctx, onto.epics(), l.generated) })
		}
		return err
	})
	return facts, err
}

func (m *guardMemos) files(ctx context.Context, merge guard.Merge, key mergeKey, brought git.Graph, limit int64) (checks.GuardFacts, error) {
	facts, err := m.trees.get(treesKey{merge.Before, merge.After, key.epic}, merge.Tree)
	if err != nil {
		return facts, err
	}
	if facts.Markers, err = m.markers.get(digest(merge.Edits), merge.Markers); err != nil {
		return facts, err
	}
	oversized, err := m.oversized.get(fmt.Sprint(key.sha, brought.Boundary()), func() ([]checks.Oversized, error) { return merge.Oversized(ctx, brought, limit) })
	if err != nil {
		return facts, err
	}
	facts.Oversized, err = m.notHeld.get(key, func() ([]checks.Oversized, error) { return merge.NotHeld(ctx, oversized) })
	return facts, err
}

func digest(edits []object.Edit) [sha256.Size]byte {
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
