package bot

import (
	"cmp"
	"context"
	"maps"

	"landbot/internal/config"
	"landbot/internal/forge/view"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/land/terms"
	"landbot/internal/land/watch"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/store"
)

// branch is one governed branch. Each step takes a snapshot of its open requests, has package life
// and the lander decide, and stores what they made of them.
type branch struct {
	*parts
	policy    *config.Repo
	snapshots *snapshots
	lander    *land.Lander
	auditor   *watch.Auditor
	watcher   *watch.Watcher // nil without a watch
	queue     store.Queue    // as the last step left it
}

func (b *branch) close() {
	b.lander.Close()
	if b.watcher != nil {
		b.watcher.Prober.Close()
	}
}

func (b *branch) lifePolicy() life.Policy { return terms.Life(b.naming.recorded, b.policy) }

// step takes the branch one step further.
func (b *branch) step(ctx context.Context, requests []life.Request, heads map[object.ID]int) error {
	b.queue.Tip = b.hosted.Mirror.Tip(b.lander.Branch)
	batch, again, err := b.holdOrLimit(ctx)
	if err != nil {
		return err
	}
	if again {
		b.bot.Wake(b.name)
		return nil
	}
	admitted, err := b.snapshots.admit(ctx, requests, b.lifePolicy())
	if err != nil {
		return logging.Tag(logging.CodeCheck, err)
	}
	batch.Requests, batch.Heads = admitted.forLander, heads
	batch.Confirm = func(ctx context.Context, landing []land.Request) (bool, error) {
		return b.confirm(ctx, admitted, landing)
	}
	result, err := b.lander.Pass(ctx, batch)
	maps.Copy(result.Outcomes, admitted.outcomes)
	if result.Again {
		defer b.hurry()
	}
	// Stored even at shutdown: a push may have just gone through.
	storing, cancel := lasting(ctx)
	defer cancel()
	stored := b.settle(storing, requests, result)
	if err == nil && stored == nil {
		// After a push the audit comes at once. A rewind to the tip before would otherwise leave no trace.
		_, err = b.auditor.Step(ctx)
	}
	logging.Error(b.log, "delete candidates", logging.Tag(logging.CodeGate, result.Untidy))
	b.queue.Chain, b.queue.Trials, b.queue.MainRed, b.queue.Stalled = result.Chain, result.Trials, result.MainRed != nil, ""
	if result.Stalled != nil {
		b.queue.Stalled = result.Stalled.What + "."
	}
	return cmp.Or(logging.Tag(logging.CodeLand, err), stored)
}

// holdOrLimit starts a batch with what a pause and the watch allow. It reports whether the watch
// must take another step first.
func (b *branch) holdOrLimit(ctx context.Context) (batch land.Batch, again bool, err error) {
	if batch.Hold, err = b.paused(ctx); err != nil || b.watcher == nil {
		return batch, false, logging.Tag(logging.CodeStore, err)
	}
	standing, err := b.watcher.Step(ctx, batch.Hold)
	if err != nil {
		return batch, false, logging.Tag(logging.CodeWatch, err)
	}
	b.queue.Held, b.schedule.busy = standing.Held, b.schedule.busy || standing.Pending
	batch.Hold = batch.Hold || standing.Held != ""
	if b.policy.Gate == nil {
		batch.Limit = 1
	}
	return batch, standing.Again, nil
}

// paused reports whether a pause holds, and ends one whose time is up.
func (b *branch) paused(ctx context.Context) (bool, error) {
	db, now := b.bot.Store, b.bot.Now()
	pause, err := store.Pauses.Load(ctx, db.Reader, b.name)
	switch {
	case err != nil || pause.Since.IsZero():
		return false, err
	case !pause.Holds(now):
		return false, db.Write(ctx, func(tx *store.Tx) error {
			if current, err := store.Pauses.Load(ctx, tx.Reader, b.name); err != nil || current.Holds(tx.Now) {
				return err
			}
			return tx.Resume(ctx, b.name)
		})
	case !pause.Until.IsZero():
		b.schedule.lookIn(pause.Until.Sub(now))
	}
	return true, nil
}

// confirm is the last look before a push. It reads again all that the landing rests on: from the
// forge, and then from the store, where an admin may have acted meanwhile.
func (b *branch) confirm(ctx context.Context, admitted admitted, landing []land.Request) (bool, error) {
	history, err := b.lander.Ledger(ctx)
	if err != nil {
		return false, err
	}
	var (
		shas     []view.Landing
		consents []life.Consent
	)
	for _, request := range landing {
		a := admitted.byKey[request.Key]
		shas = append(shas, view.Landing{Number: a.request.Number, SHA: request.SHA})
		consents = append(consents, a.Consents(a.request, history.Of(request.Epic))...)
	}
	if moved, err := b.hosted.Reread(ctx, b.lander.Branch, shas); err != nil || moved {
		return false, err
	}
	if err := b.intake.Reread(ctx, consents); err != nil {
		return false, err
	}
	for _, request := range landing {
		stored, _, err := b.bot.Store.Request(ctx, b.name, request.Key)
		if err != nil || !stored.State.Open() {
			return false, err
		}
		snapshot, err := b.snapshots.take(ctx, stored)
		if err != nil || !admitted.byKey[request.Key].Stands(snapshot, b.lifePolicy(), b.bot.Now()) || !request.Pull.Stands(snapshot.Pull.Value) {
			return false, err
		}
	}
	paused, err := b.paused(ctx)
	return !paused, err
}
