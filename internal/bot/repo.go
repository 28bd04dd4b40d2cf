package bot

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot/desk"
	"landbot/internal/bot/followup"
	"landbot/internal/bot/intake"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/view"
	"landbot/internal/git/mirror"
	"landbot/internal/store"
)

// repo is one served repository. All that it holds in memory is a cache of git, the forge and the store.
type repo struct {
	bot      *Bot
	site     *site
	name     string // as the store knows it
	naming   naming
	policies []*config.Repo
	api      forge.Repo
	log      *zap.Logger

	held bool // it keeps its lock among the replicas; under Bot.mu

	retired  context.Context
	stop     context.CancelFunc
	passes   sync.RWMutex // held for reading by each pass
	urgent   atomic.Bool  // the next landing pass must look, whatever woke it
	followup *followup.Followup
	desk     *desk.Desk

	// Only the landing loop touches the rest.
	mirror   *mirror.Mirror
	view     *view.View
	intake   *intake.Intake
	lanes    map[string]*lane
	schedule schedule
	labelers map[int]labeler
	tracked  map[int]trackedPull
	shown    map[string]store.Queue
	health   store.Health
	tidied   time.Time
}

func newRepo(b *Bot, site *site, names naming) *repo {
	name := strings.ToLower(names.recorded)
	r := &repo{
		bot: b, site: site, name: name, naming: names, policies: b.policies(site, name), api: site.forge.Repo(names.current),
		log: b.Log.With(zap.String("repo", name)), lanes: map[string]*lane{}, labelers: map[int]labeler{}, tidied: time.Now(),
	}
	r.retired, r.stop = context.WithCancel(context.Background())
	r.mirror = &mirror.Mirror{
		Dir: filepath.Join(b.WorkDir, "mirrors", site.name, name+".git"), Remote: r.api.Remote,
		Tags: slices.ContainsFunc(r.policies, func(policy *config.Repo) bool { return len(policy.ProtectedTags) > 0 }),
	}
	r.view = view.New(r.api)
	r.intake = &intake.Intake{
		Repo: name, Name: names.recorded, Policies: r.policies, Store: b.Store, Forge: site.forge, API: r.api,
		View: r.view, Roles: site.roles, Now: b.Now,
	}
	r.followup = &followup.Followup{Repo: name, Store: b.Store, Forge: site.forge, API: r.api, Slowest: 10 * b.config.Poll, Now: b.Now}
	r.desk = r.newDesk()
	return r
}

// enter begins a pass, which ends early if the repository is retired.
func (r *repo) enter(ctx context.Context) (_ context.Context, leave func(), serving bool) {
	r.passes.RLock()
	if r.retired.Err() != nil {
		r.passes.RUnlock()
		return nil, nil, false
	}
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(r.retired, cancel)
	return ctx, func() { forget(); cancel(); r.passes.RUnlock() }, true
}

// retire ends the repository's passes and commands, and waits for them.
func (r *repo) retire() {
	r.stop()
	r.passes.Lock()
	defer r.passes.Unlock()
	for _, lane := range r.lanes {
		lane.close()
	}
}

// hurry asks for a landing pass that looks at everything.
func (r *repo) hurry() {
	r.urgent.Store(true)
	r.bot.landing.Wake(r.name)
}
