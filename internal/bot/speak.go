package bot

import (
	"cmp"
	"context"
	"time"

	"landbot/internal/bot/desk"
	"landbot/internal/logging"
)

func (r *repo) newDesk() *desk.Desk {
	return &desk.Desk{
		Repo: r.name, Name: r.naming.recorded, Policies: r.policies, Store: r.bot.Store, Forge: r.site.forge, API: r.api,
		Roles: r.site.roles, Now: r.bot.Now,
		Poll: func() time.Duration {
			return max(r.bot.config.Poll, r.site.forge.IdlePoll(int(r.site.repositories.Load())))
		},
	}
}

// speak is the pass that tells the forge what the store says. Filing goes first, so that a landed
// reply has its summary, and cards last. The desk retries by itself, and its errors hold no reply back.
func (r *repo) speak(ctx context.Context) (time.Duration, error) {
	fileIn, fileErr := r.desk.File(ctx)
	replyIn, err := r.followup.Pass(ctx)
	tendIn, tendErr := r.desk.Tend(ctx)
	if ctx.Err() == nil {
		logging.Error(r.log, "the desk failed", logging.Tag(logging.CodeDesk, cmp.Or(fileErr, tendErr)))
	}
	return min(fileIn, replyIn, tendIn), logging.Tag(logging.CodeReply, err)
}
