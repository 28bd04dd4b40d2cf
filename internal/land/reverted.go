package land

import (
	"context"
	"fmt"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/ledger"
	"landbot/internal/land/merging"
	"landbot/internal/land/terms"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// reverted finds the reverted landings that a request builds on. Git counts their commits as
// merged, so a plain merge would silently leave their work out. The epic's own work is restored;
// anything else that would go missing is lost work.
func (l *Lander) reverted(ctx context.Context, onto *chain, request Request, brought git.Graph) (restore object.ID, lost []checks.LostWork, err error) {
	outstanding := slices.DeleteFunc(l.ledger.Outstanding(), func(landing life.Landing) bool { return onto.holds(landing.Epic) })
	if len(outstanding) == 0 {
		return "", nil, nil
	}
	bases := brought.Boundary()
	if len(brought) == 0 {
		bases = []object.ID{request.SHA}
	}
	footings, err := l.footings(ctx, outstanding, bases)
	if err != nil {
		return "", nil, err
	}
	for _, landing := range outstanding {
		footing, own := footings[landing.Merge], landing.Epic.Is(request.Epic)
		missing := footing.builtOn && !footing.hasRevert
		switch {
		case own && missing:
			restore, missing = landing.Revert.Commit, false
		case len(brought) == 0 && request.SHA != landing.Ready:
			missing = false // something else that is on the branch already
		case footing.hasRevert && (own || footing.stacked):
			if missing, err = l.lacksWork(ctx, onto.end().Commit, request, landing); err != nil {
				return "", nil, err
			}
		}
		if missing {
			// Another epic may have brought the work back by hand.
			restored, err := l.ledger.Restored(ctx, l.Mirror.Git(), landing, onto.end().Tree)
			if err != nil {
				return "", nil, err
			}
			missing = !restored
		}
		if missing {
			lost = append(lost, checks.LostWork{Epic: landing.Epic, Ready: landing.Ready, Revert: landing.Revert.Commit, HasRevert: footing.hasRevert})
		}
	}
	return restore, lost, nil
}

// footing is how the commits that a request grows from stand to one reverted landing.
type footing struct {
	builtOn   bool // one has the work and not the revert
	stacked   bool // one has the work from its own branch, not through its merge
	hasRevert bool
}

func (l *Lander) footings(ctx context.Context, landings []life.Landing, bases []object.ID) (map[object.ID]footing, error) {
	// Unlike a revert made on some branch, the commit that brought it in descends from all that is asked about.
	var turns []object.ID
	for _, landing := range landings {
		turns = append(turns, landing.Turned)
	}
	footings := map[object.ID]footing{}
	for _, base := range bases {
		lacking, err := l.lackings.get(fmt.Sprint(base, turns), func() (git.Graph, error) { return l.Mirror.Git().Brought(ctx, base, turns...) })
		if err != nil {
			return nil, err
		}
		has := func(commit object.ID) bool { _, lacks := lacking[commit]; return !lacks }
		for _, landing := range landings {
			f := footings[landing.Merge]
			f.hasRevert = f.hasRevert || has(landing.Revert.Commit)
			f.builtOn = f.builtOn || has(landing.Ready) && !has(landing.Revert.Commit)
			f.stacked = f.stacked || has(landing.Ready) && !has(landing.Merge)
			footings[landing.Merge] = f
		}
	}
	return footings, nil
}

// lacksWork reports whether a request that merged a revert has done nothing to get the work back:
// it did not revert the revert, and landing the work again would still change every path of that work.
func (l *Lander) lacksWork(ctx context.Context, base object.ID, request Request, landing life.Landing) (bool, error) {
	repo, undid := l.Mirror.Git(), false
	err := repo.Log(ctx, git.Search{Tip: request.SHA, Since: base, Text: string(landing.Revert.Commit)}, func(_ object.ID, commit object.Commit) {
		undid = undid || slices.Contains(ledger.Reverted(commit.Message), landing.Revert.Commit)
	})
	if err != nil || undid {
		return false, err
	}
	tip, err := repo.ReadCommit(ctx, request.SHA)
	if err != nil {
		return false, err
	}
	restored, err := repo.Redo(ctx, tip.Tree, landing.Merge)
	if err != nil {
		return false, err
	}
	regained, err := repo.Diff(ctx, tip.Tree, restored.Tree)
	if err != nil {
		return false, err
	}
	absent := map[string]bool{}
	for _, change := range regained {
		absent[change.Path] = !slices.Contains(restored.Conflicts, change.Path)
	}
	work, err := repo.Diff(ctx, landing.Merge+"^", landing.Merge)
	work = slices.DeleteFunc(work, func(c object.Change) bool { return terms.Layout(l.Policy).IsEvidence(c.Path, landing.Epic) })
	return len(work) > 0 && !slices.ContainsFunc(work, func(c object.Change) bool { return !absent[c.Path] }), err
}

// restoring is the tree that a request is merged onto: that of the chain's end or, if it builds on
// the work that a revert undid, that tree with the work brought back.
func (l *Lander) restoring(ctx context.Context, end, revert object.ID, epic protocol.EpicID) (_ object.ID, conflicts []string, err error) {
	if revert == "" {
		return end, nil, nil
	}
	landings := l.ledger.Of(epic)
	restored, err := merging.Redo(ctx, l.Mirror.Git(), end, landings[len(landings)-1].Merge)
	return restored.Tree, restored.Conflicts, err
}

// Ledger is the branch's history as the mirror has it.
func (l *Lander) Ledger(ctx context.Context) (*ledger.Ledger, error) {
	l.ledger.IsEvidence = terms.Layout(l.Policy).IsEvidence
	return &l.ledger, l.ledger.Advance(ctx, l.Mirror.Git(), l.Mirror.Tip(l.Branch))
}

// awaitsFix reports whether an epic's newest landing was reverted.
func (l *Lander) awaitsFix(epic protocol.EpicID) bool {
	landings := l.ledger.Of(epic)
	return len(landings) > 0 && landings[len(landings)-1].Reverted()
}
