package service

import (
	"context"
	"time"

	"landbot/internal/logging"
	"landbot/internal/store/runlog"
)

const (
	// retention is how long the gate's output and reports, and webhooks that nobody took, are kept.
	retention  = runlog.Lifetime
	pruneEvery = 24 * time.Hour
)

// pruneDaily prunes the store now and then daily, in the background. It returns what waits for
// that to end once ctx has.
func (s *Service) pruneDaily(ctx context.Context) (wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			if err := s.deps.Store.Prune(ctx, s.options.Now().Add(-retention)); ctx.Err() == nil {
				logging.Error(s.deps.Log, "prune old output", logging.Tag(logging.CodeStore, err))
			}
			select {
			case <-time.After(pruneEvery):
			case <-ctx.Done():
			}
		}
	}()
	return func() { <-done }
}
