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
	unsaid    bool           // its news waits for candidates to be pushed
	queue     life.Queue     // as the last step left it

	obstruction obstruction
}

func (b *branch) close() {
	b.lander.Close()
	if b.watcher != nil {
		b.watcher.Prober.Close()
	}
}

func (b *branch) lifePolicy() life.Policy { return terms.Life(b.naming.recorded, b.policy) }

// work is what waits for a branch.
type work struct {
	requests []life.Request
	recalls  []life.Recall
}

// step takes the branch one step further.
func (b *branch) step(ctx context.Context, waiting work, heads map[object.ID]int) error {
	b.queue.Tip = b.hosted.Mirror.Tip(b.lander.Branch)
	pause, err := b.pause(ctx)
	if err == nil {
		err = b.tellPause(ctx, waiting.requests, pause)
	}
	if err != nil {
		return logging.Tag(logging.CodeStore, err)
	}
	batch, again, err := b.holdOrLimit(ctx, pause != nil)
	if err != nil {
		b.obstruct(ctx, err, waiting.requests, nil)
		return err
	}
	if again {
		b.bot.Wake(b.name)
		return nil
	}
	admitted, err := b.admit(ctx, waiting)
	if err != nil {
		b.obstruct(ctx, err, waiting.requests, nil)
		return logging.Tag(logging.CodeCheck, err)
	}
	batch.Requests, batch.Heads = admitted.forLander, heads
	batch.Confirm = func(ctx context.Context, landing []land.Request) (bool, error) {
		for _, recall := range admitted.recalls {
			if recall.Key == landing[0].Key {
				return b.confirmRecall(ctx, recall)
			}
		}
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
	b.obstruct(storing, err, waiting.requests, result.Outcomes)
	b.queue.Chain, b.queue.Trials, b.queue.Runs, b.queue.Suspects = result.Chain, result.Trials, result.Underway, result.Suspects
	stored := b.settle(storing, waiting.requests, result)
	for _, recall := range admitted.recalls {
		stored = cmp.Or(stored, logging.Tag(logging.CodeStore, b.settleRecall(storing, recall, result.Outcomes[recall.Key], pause)))
	}
	if err == nil && stored == nil {
		// After a push the audit comes at once. A rewind to the tip before would otherwise leave no trace.
		_, err = b.auditor.Step(ctx)
	}
	logging.Error(b.log, "delete candidates", logging.Tag(logging.CodeGate, result.Untidy))
	b.queue.MainRed, b.queue.Stalled = result.MainRed != nil, ""
	if result.Stalled != nil {
		b.queue.Stalled = result.Stalled.What + "."
	}
	return cmp.Or(logging.Tag(logging.CodeLand, err), stored)
}

// admit has package life decide what goes to the lander: first the reverts, and then the requests.
func (b *branch) admit(ctx context.Context, waiting work) (all admitted, _ error) {
	if len(waiting.requests) > 0 {
		graph, err := b.graph(ctx)
		if err != nil {
			return all, err
		}
		if all, err = b.snapshots.admit(ctx, waiting.requests, b.lifePolicy(), graph); err != nil {
			return all, err
		}
	}
	var reverts []land.Request
	for _, pending := range waiting.recalls {
		recall, err := b.admitRecall(ctx, pending)
		if err != nil {
			return all, err
		}
		all.recalls = append(all.recalls, recall)
		if recall.Proceeds() {
			reverts = append(reverts, recall.forLander())
		}
	}
	all.forLander = append(reverts, all.forLander...)
	return all, nil
}

// confirm is the last look before a push. It reads again all that the landing rests on: from the
// forge, and then from the store, where an admin may have acted meanwhile.
func (b *branch) confirm(ctx context.Context, admitted admitted, landing []land.Request) (bool, error) {
	graph, err := b.graph(ctx)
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
		consents = append(consents, a.Consents(a.request, graph.History.Of(request.Epic))...)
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
		if needs, err := graph.Needs(ctx, request.Epic, snapshot.Pull.Value); err != nil || !needs.Equal(request.Needs) {
			return false, err
		}
	}
	pause, err := b.pause(ctx)
	return pause == nil, err
}
