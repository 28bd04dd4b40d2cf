package bot

import (
	"context"

	"landbot/internal/land"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/store"
)

// holdOrLimit starts a batch with what a pause and the watch allow. It reports whether the watch
// must take another step first.
func (b *branch) holdOrLimit(ctx context.Context, paused bool) (batch land.Batch, again bool, err error) {
	batch.Hold = paused
	if b.watcher == nil {
		return batch, false, nil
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

// pause is the one that holds, or nil. It ends one whose time is up.
func (b *branch) pause(ctx context.Context) (*life.Pause, error) {
	db, now := b.bot.Store, b.bot.Now()
	pause, err := store.Pauses.Load(ctx, db.Reader, b.name)
	switch {
	case err != nil || pause.Since.IsZero():
		return nil, err
	case !pause.Holds(now):
		return nil, db.Write(ctx, func(tx *store.Tx) error {
			if current, err := store.Pauses.Load(ctx, tx.Reader, b.name); err != nil || current.Holds(tx.Now) {
				return err
			}
			return tx.Resume(ctx, b.name)
		})
	case !pause.Until.IsZero():
		b.schedule.lookIn(pause.Until.Sub(now))
	}
	return life.NewPause(pause.Reason, pause.Until), nil
}

// tellPause makes the requests' replies say which pause holds them, if any.
func (b *branch) tellPause(ctx context.Context, requests []life.Request, pause *life.Pause) error {
	var untold []string
	for _, request := range requests {
		if !request.Tells(pause) {
			untold = append(untold, request.Key)
		}
	}
	if len(untold) == 0 {
		return nil
	}
	defer b.speak()
	return b.bot.Store.Decide(ctx, b.name, life.Subject{Keys: untold}, func(book *life.Book) {
		for _, key := range untold {
			book.NotePause(key, pause)
		}
	})
}
