package bot

import (
	"context"
	"time"

	"landbot/internal/logging"
)

// speak is the pass that tells the forge what the store says.
func (r *repo) speak(ctx context.Context) (time.Duration, error) {
	again, err := r.followup.Pass(ctx)
	return again, logging.Tag(logging.CodeReply, err)
}
