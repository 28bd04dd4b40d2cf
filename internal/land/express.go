package land

import (
	"context"

	"landbot/internal/checks"
	"landbot/internal/git/object"
)

// openExpress gives a chain its express lane, if gate.ignore holds on its main.
func (l *Lander) openExpress(ctx context.Context, built *chain, batch Batch) error {
	if l.Gate == nil || len(batch.Requests) == 0 {
		return nil
	}
	ignoring, err := l.Gate.Ignoring(ctx, built.main)
	if ignoring {
		built.express = newChain(built.main)
	}
	return err
}

// expedite marks a merge that passes if it changes only ignored files, and then lets it into the
// express lane if it overtakes without harm. For that it must pass, and change nothing else, both
// behind the chain and ahead of it: so it needs nothing in the chain, and conflicts with nothing there.
func (l *Lander) expedite(ctx context.Context, built *chain, passed *merge, batch Batch) (err error) {
	if built.express == nil || built.reverts() || passed.request.Recall != nil {
		return nil
	}
	passed.ignored, err = l.changesOnlyIgnored(ctx, *passed)
	if err != nil || !passed.ignored || len(built.express.merges) >= l.room(batch) {
		return err
	}
	if _, harmless, err := l.ignoredOnto(ctx, built, *passed, batch.Heads); err != nil || !harmless {
		return err
	}
	ahead, harmless, err := l.ignoredOnto(ctx, built.express, *passed, batch.Heads)
	if harmless {
		built.express.add(ahead)
	}
	return err
}

// ignoredOnto makes an ignored merge again at the end of a chain, and reports whether it passes and is ignored there too.
func (l *Lander) ignoredOnto(ctx context.Context, onto *chain, passed merge, heads map[object.ID]int) (merge, bool, error) {
	if passed.onto == onto.end().Commit {
		return passed, true, nil
	}
	outcome, again, err := l.consider(ctx, onto, passed.request, true, heads)
	if err != nil || outcome.Verdict != checks.Pass {
		return merge{}, false, err
	}
	again.ignored, err = l.changesOnlyIgnored(ctx, again)
	return again, again.ignored, err
}

func (l *Lander) changesOnlyIgnored(ctx context.Context, m merge) (bool, error) {
	base, err := l.Mirror.Git().ReadCommit(ctx, m.onto)
	if err != nil {
		return false, err
	}
	alike, err := l.Gate.Alike(ctx, base.Tree, m.tip.Tree)
	return alike && err == nil, err
}
