package bot

import (
	"context"
	"errors"
	"time"

	"landbot/internal/checks"
	"landbot/internal/logging"
	"landbot/internal/store"
)

// healthEvery bounds how often a run of good passes is written down.
const healthEvery = 5 * time.Second

// health tells the store how a repository's landing passes are going.
type health struct {
	*setting
	stored store.Health
}

func (h *health) note(ctx context.Context, err error) {
	if errors.Is(ctx.Err(), context.Canceled) {
		return // it was stopped, and did not fail
	}
	now := store.Health{LastGood: h.bot.Now()}
	if err != nil {
		now = store.Health{LastGood: h.stored.LastGood, Code: string(logging.CodeOf(err)), Error: h.forAdmin(err)}
	}
	if obstacle, known := errors.AsType[*checks.Obstacle](err); known {
		now.Fix = obstacle.Admin
	}
	if now.Error == h.stored.Error && now.LastGood.Sub(h.stored.LastGood) < healthEvery {
		return
	}
	ctx, cancel := lasting(ctx)
	defer cancel()
	if store.Healths.Save(ctx, h.bot.Store, h.name, now) == nil {
		h.stored = now
	}
}

// lasting is a context for a write that must be made even though its pass has ended.
func lasting(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
}
