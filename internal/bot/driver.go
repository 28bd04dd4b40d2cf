package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"landbot/internal/bot/intake"
	"landbot/internal/bot/track"
	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/view"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/land/gate"
	"landbot/internal/land/hosted"
	"landbot/internal/life"
	"landbot/internal/logging"
)

// passesAtOnce bounds one forge's landing passes. The loop lets a slow pass make room for the
// next, and on a saturated machine every pass is slow: they would pile up without end.
const passesAtOnce = 64

// driver makes a repository's landing passes: it hears, fetches, and has each branch take a step.
type driver struct {
	*setting
	hosted    *hosted.Repo
	intake    *intake.Intake
	branches  *branches
	tracker   *track.Tracker
	schedule  *schedule
	health    health
	deskHears func([]forge.Event) bool

	obstruction obstruction

	stirred bool // a webhook came since READY was last looked for in reviews and checks
	settled bool // the names that this config settles have been forgotten
}

func newDriver(s *setting, deskHears func([]forge.Event) bool) *driver {
	b := s.bot
	d := &driver{
		setting: s, health: health{setting: s}, obstruction: obstruction{setting: s}, deskHears: deskHears,
		schedule: &schedule{now: b.Now, poll: b.config.Poll, idlePoll: s.idlePoll},
	}
	clone := &mirror.Mirror{
		Dir: s.mirrorDir(), Remote: s.api.Remote,
		Tags: slices.ContainsFunc(s.policies, func(policy *config.Repo) bool { return len(policy.ProtectedTags) > 0 }),
	}
	d.hosted = &hosted.Repo{View: view.New(s.api, b.Now), API: s.api, Roles: s.site.roles, Mirror: clone, Policies: s.policies}
	d.intake = &intake.Intake{
		Stored: s.name, Name: s.naming.recorded, Store: b.Store, Forge: s.site.forge, Repo: d.hosted, Tell: d.react, Now: b.Now,
		IsOwn: func(ctx context.Context, id int64) (bool, error) { return s.identity.isOwn(ctx, s.api, id) },
	}
	d.branches = &branches{parts: &parts{setting: s, hosted: d.hosted, intake: d.intake, schedule: d.schedule}, open: map[string]*branch{}}
	d.intake.Landings = d.branches.landings
	d.tracker = &track.Tracker{Repo: s.name, Store: b.Store, Hosted: d.hosted, Intake: d.intake, Now: b.Now}
	return d
}

// pass hears, judges and lands.
func (d *driver) pass(ctx context.Context) (time.Duration, error) {
	if err := d.site.landing.Acquire(ctx, 1); err != nil {
		return 0, err
	}
	defer d.site.landing.Release(1)
	err := d.hearAndLook(ctx)
	d.health.note(ctx, err)
	switch {
	case err != nil:
		d.urgent.Store(true)
		return 0, err
	case d.urgent.Load():
		return 0, nil // the look before a push heard more
	}
	return d.schedule.next(), nil
}

func (d *driver) hearAndLook(ctx context.Context) (err error) {
	defer logging.Recover(&err) // here too, so that the repository's health shows it
	polling := d.schedule.pollIsDue()
	d.hosted.Begin(polling)
	unheard := logging.Tag(logging.CodeIntake, d.intake.Hear(ctx, polling))
	if forge.IsRateLimit(unheard) || errors.Is(unheard, forge.ErrReplaced) {
		return unheard
	}
	// What was heard is answered even if the rest was not. Nothing lands without a poll of its own.
	if urgent := d.urgent.Swap(false); urgent || polling || d.schedule.lookIsDue() {
		d.schedule.lookBy = time.Time{}
		err = d.look(ctx, polling)
	}
	return cmp.Or(unheard, err)
}

// react passes on what the intake heard, at the start of a pass or just before a push.
func (d *driver) react(news intake.News) {
	if d.deskHears(news.Events) || news.Spoke {
		d.speak()
	}
	if news.Spoke || slices.ContainsFunc(news.Events, d.matters) {
		d.urgent.Store(true)
	}
	if news.Polled {
		d.schedule.polled, d.schedule.pollBy = d.bot.Now(), time.Time{}
	}
	if news.PollIn > 0 {
		d.schedule.pollBy = earlier(d.schedule.pollBy, d.bot.Now().Add(news.PollIn+time.Second))
	}
	d.stirred = d.stirred || len(news.Events) > 0
}

// matters reports whether a webhook can change a verdict. Most cannot, and cost no fetch.
func (d *driver) matters(event forge.Event) bool {
	switch event.Kind {
	case forge.EventPush:
		branch, isBranch := strings.CutPrefix(event.Ref, mirror.Heads)
		if isBranch && d.policies.For(branch) != nil {
			return d.hosted.Mirror.Tip(branch) != event.Commit
		}
		return isBranch && d.schedule.busy || !isBranch && d.hosted.Mirror.Tags
	case forge.EventPull, forge.EventReview, forge.EventCheck:
		return !event.Unfinished && (d.schedule.busy || d.intake.ImpliesReady())
	}
	return false
}

// look fetches, audits, and takes each branch one step further.
func (d *driver) look(ctx context.Context, polling bool) error {
	var soft error // an error that keeps only some requests waiting
	if d.intake.ImpliesReady() && (polling || d.stirred) {
		soft = d.intake.HearImplied(ctx)
		d.stirred = soft != nil
	}
	requests, err := d.bot.Store.OpenRequests(ctx, d.name)
	if err != nil {
		return logging.Tag(logging.CodeStore, err)
	}
	pulls, names, err := d.catchUp(ctx, requests)
	if obstacle, stands := d.obstruction.note(err); stands {
		d.obstruction.tell(ctx, obstacle, requests)
	}
	if err == nil {
		err = d.branches.step(ctx, names, requests, d.hosted.Heads(pulls))
	}
	if err == nil && polling {
		err = d.housekeep(ctx, pulls)
	}
	if _, gitFailed := errors.AsType[*git.Error](err); gitFailed && logging.CodeOf(err) != logging.CodeFetch { // a fetch heals by itself
		d.hosted.Mirror.Heal(ctx)
	}
	return cmp.Or(err, logging.Tag(logging.CodeForge, soft))
}

// catchUp reads all that every branch's step needs: the workers' pull requests, and the branches.
func (d *driver) catchUp(ctx context.Context, requests []life.Request) (pulls []forge.Pull, branches []string, err error) {
	pulls, forks, err := d.readPulls(ctx, requests)
	if err != nil {
		return nil, nil, logging.Tag(logging.CodeForge, err)
	}
	if err := d.hosted.Mirror.Refresh(ctx, forks...); err != nil {
		return nil, nil, logging.Tag(logging.CodeFetch, err)
	}
	branches, err = d.branches.follow(ctx)
	if _, missing := errors.AsType[*checks.Obstacle](err); missing {
		// Git goes by the name alone, and may have fetched another repository that has taken it.
		_, unsure := d.api.Repository(ctx)
		err = cmp.Or(logging.Tag(logging.CodeForge, unsure), err)
	}
	return pulls, branches, err
}

// readPulls lists the open pull requests by listed workers, and the forks to fetch.
func (d *driver) readPulls(ctx context.Context, requests []life.Request) (pulls []forge.Pull, forks []int, err error) {
	unjudged := slices.ContainsFunc(requests, func(request life.Request) bool { return request.State == life.New })
	if unjudged || len(requests) > 0 && (d.hosted.Stirred() || d.hosted.Listed().IsZero()) {
		if err := d.hosted.SyncPulls(ctx); err != nil {
			return nil, nil, err
		}
	}
	pulls, err = d.hosted.WorkerPulls(ctx)
	wanted := slices.Clone(pulls)
	for _, request := range requests {
		if pull, _ := d.hosted.Known(request.Number); pull.Open {
			wanted = append(wanted, pull)
		}
	}
	return pulls, hosted.Forks(wanted), err
}

// housekeep does, once a poll, what no landing waits for.
func (d *driver) housekeep(ctx context.Context, pulls []forge.Pull) error {
	logging.Error(d.log, "pack the mirror", logging.Tag(logging.CodeFetch, d.hosted.Mirror.Pack(ctx)))
	untidy := gate.Sweep(ctx, d.hosted.Mirror, d.policies.For, d.bot.config.DataDir, d.bot.Now())
	logging.Error(d.log, "delete leftover candidates", logging.Tag(logging.CodeGate, untidy))
	if !d.settled {
		if err := d.intake.ForgetSettledNames(ctx); err != nil {
			return logging.Tag(logging.CodeStore, err)
		}
		d.settled = true
	}
	defer d.speak()
	implied, err := d.tracker.Step(ctx, pulls)
	if implied {
		d.hurry()
	}
	return logging.Tag(logging.CodeDesk, err)
}
