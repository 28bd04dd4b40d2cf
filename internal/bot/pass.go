package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"landbot/internal/bot/intake"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/land/watch"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/protocol/quote"
	"landbot/internal/store"
)

const (
	// healthEvery bounds how often a run of good passes is written down.
	healthEvery = 5 * time.Second
	tidyEvery   = 6 * time.Hour
	// passesAtOnce bounds one forge's landing passes. The loop lets a slow pass make room for the
	// next, and on a saturated machine every pass is slow: they would pile up without end.
	passesAtOnce = 64
)

// schedule is when a repository is next looked at.
type schedule struct {
	polled time.Time
	pollBy time.Time // for a text that the last poll had to leave
	lookBy time.Time // for a deadline of a request
	busy   bool      // something awaits an answer, so polls do not back off
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (r *repo) nextPoll() time.Time {
	interval := r.bot.config.Poll
	if !r.schedule.busy {
		interval = max(interval, r.site.forge.IdlePoll(int(r.site.repositories.Load())))
	}
	return earlier(r.schedule.polled.Add(interval), r.schedule.pollBy)
}

// lookIn asks for a look at the requests after a delay.
func (r *repo) lookIn(delay time.Duration) {
	r.schedule.lookBy = earlier(r.schedule.lookBy, time.Now().Add(delay))
}

// land is the pass that hears, judges and lands.
func (r *repo) land(ctx context.Context) (time.Duration, error) {
	if err := r.site.landing.Acquire(ctx, 1); err != nil {
		return 0, err
	}
	defer r.site.landing.Release(1)
	err := r.hearAndLook(ctx)
	r.noteHealth(ctx, err)
	if err != nil {
		r.urgent.Store(true)
		return 0, err
	}
	return time.Until(earlier(r.nextPoll(), r.schedule.lookBy)), nil
}

func (r *repo) hearAndLook(ctx context.Context) error {
	began := time.Now()
	polling := !began.Before(r.nextPoll())
	r.view.Begin(polling)
	news, err := r.intake.Hear(ctx, polling)
	if r.desk.Heard(news.Events) || news.Spoke {
		r.bot.speaking.Wake(r.name)
	}
	if err != nil {
		return logging.Tag(logging.CodeIntake, err)
	}
	if polling {
		r.schedule.polled, r.schedule.pollBy = began, (time.Time{})
		if news.PollIn > 0 {
			r.schedule.pollBy = time.Now().Add(news.PollIn + time.Second)
		}
	}
	overdue := !r.schedule.lookBy.IsZero() && !began.Before(r.schedule.lookBy)
	if urgent := r.urgent.Swap(false); urgent || overdue || polling || news.Spoke || slices.ContainsFunc(news.Events, r.matters) {
		r.schedule.lookBy = time.Time{}
		err = r.look(ctx, polling, news)
	}
	return cmp.Or(err, logging.Tag(logging.CodeIntake, news.Failure))
}

// matters reports whether a webhook can change a verdict. Most cannot, and cost no fetch.
func (r *repo) matters(event forge.Event) bool {
	switch event.Kind {
	case forge.EventPush:
		branch, isBranch := strings.CutPrefix(event.Ref, mirror.Heads)
		if isBranch && r.intake.PolicyFor(branch) != nil {
			return r.mirror.Tip(branch) != event.Commit
		}
		return isBranch && r.schedule.busy || !isBranch && r.mirror.Tags
	case forge.EventPull, forge.EventReview, forge.EventCheck:
		return !event.Unfinished && (r.schedule.busy || r.intake.ImpliesReady())
	}
	return false
}

// look fetches, audits, and takes each branch one step further.
func (r *repo) look(ctx context.Context, polling bool, news intake.News) error {
	var soft error // an error that keeps only some requests waiting
	if r.intake.ImpliesReady() && (polling || len(news.Events) > 0) {
		soft = r.intake.HearImplied(ctx)
	}
	requests, err := r.bot.Store.OpenRequests(ctx, r.name)
	if err != nil {
		return logging.Tag(logging.CodeStore, err)
	}
	pulls, err := r.readPulls(ctx, requests, news)
	if err != nil {
		return logging.Tag(logging.CodeForge, err)
	}
	if err := r.mirror.Refresh(ctx, pulls.forks...); err != nil {
		return logging.Tag(logging.CodeFetch, err)
	}
	err = r.stepLanes(ctx, requests, pulls)
	if err == nil && polling {
		err = r.housekeep(ctx, pulls)
	}
	if _, gitFailed := errors.AsType[*git.Error](err); gitFailed {
		r.mirror.Heal(ctx)
	}
	return cmp.Or(err, logging.Tag(logging.CodeForge, soft))
}

// workerPulls is the open pull requests by listed workers, and the forks to fetch.
type workerPulls struct {
	open  []forge.Pull
	forks []int
}

func (r *repo) readPulls(ctx context.Context, requests []life.Request, news intake.News) (workerPulls, error) {
	var found workerPulls
	unjudged := slices.ContainsFunc(requests, func(request life.Request) bool { return request.State == life.New })
	changed := slices.ContainsFunc(news.Events, func(event forge.Event) bool { return event.Kind == forge.EventPull })
	if unjudged || changed && len(requests) > 0 {
		if err := r.view.SyncPulls(ctx); err != nil {
			return found, err
		}
	}
	asked := map[int]bool{}
	for _, request := range requests {
		asked[request.Number] = true
	}
	for _, pull := range r.view.OpenPulls() {
		policy := cmp.Or(r.intake.PolicyFor(pull.Base), r.policies[0])
		listed, err := r.site.roles.Among(ctx, pull.Author, policy.Workers...)
		if err != nil {
			return found, err
		}
		if listed {
			found.open = append(found.open, pull)
		}
		if pull.Fork && (listed || asked[pull.Number]) {
			found.forks = append(found.forks, pull.Number)
		}
	}
	return found, nil
}

// housekeep does, once a poll, what no landing waits for.
func (r *repo) housekeep(ctx context.Context, pulls workerPulls) error {
	if time.Since(r.tidied) > tidyEvery && !r.schedule.busy {
		r.tidied = time.Now()
		logging.Error(r.log, "pack the mirror", logging.Tag(logging.CodeFetch, r.mirror.Git().Tidy(ctx)))
	}
	defer r.bot.speaking.Wake(r.name)
	return logging.Tag(logging.CodeDesk, r.track(ctx, pulls.open))
}

func (r *repo) auditTags(ctx context.Context, branches []string) error {
	for _, policy := range r.policies {
		if len(policy.ProtectedTags) > 0 {
			if err := watch.AuditTags(ctx, r.bot.Store, r.name, policy, r.mirror, branches); err != nil {
				return logging.Tag(logging.CodeAudit, err)
			}
		}
	}
	return nil
}

func (r *repo) noteHealth(ctx context.Context, err error) {
	health := store.Health{LastGood: r.bot.Now()}
	if err != nil {
		health = store.Health{LastGood: r.health.LastGood, Code: string(logging.CodeOf(err)), Error: quote.Clip(r.bot.Redactor.Redact(err.Error()), 1000)}
	}
	if ctx.Err() != nil || health.Error == r.health.Error && health.LastGood.Sub(r.health.LastGood) < healthEvery {
		return
	}
	if store.Healths.Save(ctx, r.bot.Store, r.name, health) == nil {
		r.health = health
	}
}
