package bot

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/protocol/quote"
)

// obstruction follows the failures that keep a repository, or one branch, from landing anything.
type obstruction struct {
	*setting
	since time.Time
}

// note takes how a pass ended, and says what stands in the way, if anything. A rate limit ends by
// itself, and a repository that was replaced is not ours to speak in.
func (o *obstruction) note(err error) (life.Obstacle, bool) {
	if err == nil || forge.IsRateLimit(err) || errors.Is(err, context.Canceled) || errors.Is(err, forge.ErrReplaced) {
		o.since = time.Time{}
		return life.Obstacle{}, false
	}
	o.since = cmp.Or(o.since, o.bot.Now())
	obstacle := life.Obstacle{Finding: checks.Unchecked(), Since: o.since}
	if known, is := errors.AsType[*checks.Obstacle](err); is {
		obstacle.Finding, obstacle.Certain = known.Finding, true
		obstacle.Finding.Output = o.forReply(known.Output)
	}
	return obstacle, true
}

// tell makes the replies of the requests that an obstacle holds say so.
func (o *obstruction) tell(ctx context.Context, obstacle life.Obstacle, requests []life.Request) {
	var untold []string
	for _, request := range requests {
		if obstacle.Holds(request, o.bot.Now()) && !slices.Equal(request.Findings, obstacle.Findings(request)) {
			untold = append(untold, request.Key)
		}
	}
	if len(untold) == 0 {
		return
	}
	defer o.speak()
	err := o.bot.Store.Decide(ctx, o.name, life.Subject{Keys: untold}, func(book *life.Book) {
		for _, key := range untold {
			book.Obstruct(key, obstacle)
		}
	})
	logging.Error(o.log, "note what holds the requests", logging.Tag(logging.CodeStore, err))
}

// objectID finds the commits in a remote's words. They differ at each try, which would edit the reply each time.
var objectID = regexp.MustCompile(`\b[0-9a-f]{12,64}\b`)

// forReply is what a remote said, as a worker may read it.
func (s *setting) forReply(said string) string {
	return objectID.ReplaceAllString(quote.Clip(s.bot.Redactor.Redact(said), 2000), "…")
}

// forAdmin is an error as "Needs you" shows it.
func (s *setting) forAdmin(err error) string {
	return quote.Clip(s.bot.Redactor.Redact(err.Error()), 1000)
}

// explain completes an outcome with what the lander cannot know: how long its request has waited,
// and how much of an error may be shown.
func (b *branch) explain(request life.Request, outcome life.Outcome) life.Outcome {
	outcome.Findings = checks.Aged(outcome.Findings, b.bot.Now().Sub(request.Heard))
	if outcome.Err != nil {
		outcome.Trouble = b.forAdmin(outcome.Err)
	}
	if rejected, is := errors.AsType[*git.RejectedError](outcome.Err); is {
		outcome.Findings = []checks.Finding{checks.PushDeclined(b.lander.Branch, b.forReply(rejected.Reason))}
	}
	return outcome
}

// obstruct tells the requests what a failed step means for them, and takes back the verdicts that
// would say that they are on their way. Those that the step gave another verdict keep it.
func (b *branch) obstruct(ctx context.Context, err error, requests []life.Request, outcomes map[string]life.Outcome) {
	obstacle, stands := b.obstruction.note(err)
	if !stands {
		return
	}
	var held []life.Request
	for _, request := range requests {
		outcome, judged := outcomes[request.Key]
		gateOnly := slices.Equal(checks.Deciding(outcome.Findings), []checks.ID{checks.Gate}) && outcome.Position > 0
		if obstacle.Holds(request, b.bot.Now()) && (!judged || outcome.Verdict == checks.Pass || gateOnly) {
			delete(outcomes, request.Key)
			held = append(held, request)
		}
	}
	b.obstruction.tell(ctx, obstacle, held)
}
