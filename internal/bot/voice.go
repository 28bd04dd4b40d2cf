package bot

import (
	"cmp"
	"context"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot/desk"
	"landbot/internal/bot/followup"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/logging"
)

// voice makes a repository's speaking passes, which tell the forge what the store says.
type voice struct {
	log      *zap.Logger
	followup *followup.Followup
	branches *followup.Branches
	desk     *desk.Desk
}

func newVoice(s *setting) *voice {
	b := s.bot
	return &voice{
		log:      s.log,
		followup: &followup.Followup{Repo: s.name, Store: b.Store, Forge: s.site.forge, API: s.api, Slowest: 10 * b.config.Poll, Now: b.Now},
		branches: &followup.Branches{Repo: s.name, Policies: s.policies, Store: b.Store, API: s.api, Delete: s.deleteBranch, Now: b.Now},
		desk: &desk.Desk{
			Repo: s.name, Name: s.naming.recorded, Policies: s.policies, Store: b.Store, Forge: s.site.forge, API: s.api,
			Roles: s.site.roles, Now: b.Now, Poll: s.idlePoll,
		},
	}
}

// deleteBranch goes through git, since neither forge's API can delete a branch only if it has not
// moved. Such a push changes nothing in the mirror, so a landing pass may run beside it.
func (s *setting) deleteBranch(ctx context.Context, branch string, head object.ID) error {
	remote, err := s.api.Remote(ctx)
	if err != nil {
		return err
	}
	return git.Open(s.mirrorDir()).Swap(ctx, remote, mirror.Heads+branch, head, "")
}

// pass files first, so that a landed reply has its summary, and tends cards and branches last.
// Those retry by themselves, and their errors hold no reply back.
func (v *voice) pass(ctx context.Context) (time.Duration, error) {
	fileIn, fileErr := v.desk.File(ctx)
	replyIn, err := v.followup.Pass(ctx)
	tendIn, tendErr := v.desk.Tend(ctx)
	deleteIn, deleteErr := v.branches.Pass(ctx)
	if ctx.Err() == nil {
		logging.Error(v.log, "could not delete a merged branch", logging.Tag(logging.CodeReply, deleteErr))
		logging.Error(v.log, "the desk failed", logging.Tag(logging.CodeDesk, cmp.Or(fileErr, tendErr)))
	}
	return min(fileIn, replyIn, tendIn, deleteIn), logging.Tag(logging.CodeReply, err)
}
