package bot

import (
	"cmp"
	"context"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot/desk"
	"landbot/internal/bot/followup"
	"landbot/internal/logging"
)

// voice makes a repository's speaking passes, which tell the forge what the store says.
type voice struct {
	log      *zap.Logger
	followup *followup.Followup
	desk     *desk.Desk
}

func newVoice(s *setting) *voice {
	b := s.bot
	return &voice{
		log:      s.log,
		followup: &followup.Followup{Repo: s.name, Store: b.Store, Forge: s.site.forge, API: s.api, Slowest: 10 * b.config.Poll, Now: b.Now},
		desk: &desk.Desk{
			Repo: s.name, Name: s.naming.recorded, Policies: s.policies, Store: b.Store, Forge: s.site.forge, API: s.api,
			Roles: s.site.roles, Now: b.Now, Poll: s.idlePoll,
		},
	}
}

// pass files first, so that a landed reply has its summary, and tends cards last. The desk retries
// by itself, and its errors hold no reply back.
func (v *voice) pass(ctx context.Context) (time.Duration, error) {
	fileIn, fileErr := v.desk.File(ctx)
	replyIn, err := v.followup.Pass(ctx)
	tendIn, tendErr := v.desk.Tend(ctx)
	if ctx.Err() == nil {
		logging.Error(v.log, "the desk failed", logging.Tag(logging.CodeDesk, cmp.Or(fileErr, tendErr)))
	}
	return min(fileIn, replyIn, tendIn), logging.Tag(logging.CodeReply, err)
}
