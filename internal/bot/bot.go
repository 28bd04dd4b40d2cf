// Package bot is the running service under one config. It gives each repository two loops: one
// that hears, judges and lands, and one that tells the forge. A reload makes a new Bot.
package bot

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/semaphore"

	"landbot/internal/bot/loop"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/connect"
	"landbot/internal/forge/roles"
	"landbot/internal/land/gate"
	"landbot/internal/logging"
	"landbot/internal/record/keys"
	"landbot/internal/store"
	"landbot/internal/store/replica"
)

// Deps is what outlives a config.
type Deps struct {
	Store    *store.Store
	Log      *zap.Logger
	Redactor *logging.Redactor
	// Transport, if set, carries a forge's API calls.
	Transport func(forge string) http.RoundTripper
	Now       func() time.Time
	// Connect, if set, makes each forge's client in place of connect.New.
	Connect func(config.Forge, http.RoundTripper) (forge.Forge, error)

	WorkDir string         // for mirrors and checkouts; this process's alone
	Peers   *replica.Peers // nil with SQLite, where every repository is this process's
}

// Bot serves the repositories of one config.
type Bot struct {
	Deps
	config *config.Config
	signer ssh.Signer
	forges map[string]*site
	shells map[*config.Repo]gate.Shell

	landing, speaking *loop.Loop

	mu    sync.Mutex
	repos map[string]*repo  // by the store's name
	names map[string]string // a renamed repository's name on its forge, to the store's
}

// site is a forge, and what its repositories share.
type site struct {
	name         string
	forge        forge.Forge
	roles        *roles.Roles
	rediscover   chan struct{}
	landing      *semaphore.Weighted // of passesAtOnce
	repositories atomic.Int64        // how many are served

	asked  bool              // for its repositories, at least once; under Bot.mu
	pinned bool              // the config's logins have been looked up
	found  map[string]naming // by the last listing
}

// New prepares a bot, and fails if its key or a sandbox cannot work. It contacts no forge.
func New(cfg *config.Config, deps Deps) (*Bot, error) {
	signer, err := keys.Signing(cfg.SigningKeyFile, cfg.DataDir)
	if err != nil {
		return nil, err
	}
	b := &Bot{
		Deps: deps, config: cfg, signer: signer, forges: map[string]*site{}, shells: map[*config.Repo]gate.Shell{},
		repos: map[string]*repo{}, names: map[string]string{},
	}
	if deps.Connect == nil {
		deps.Connect = connect.New
	}
	for name, settings := range cfg.Forges {
		var transport http.RoundTripper
		if deps.Transport != nil {
			transport = deps.Transport(name)
		}
		client, err := deps.Connect(settings, transport)
		if err != nil {
			return nil, fmt.Errorf("forge %s: %w", name, err)
		}
		b.forges[name] = &site{
			name: name, forge: client,
			roles:      &roles.Roles{Forge: client, IDs: settings.AccountIDs, Keeper: pinKeeper{b.Store, name}, Now: b.Now},
			rediscover: make(chan struct{}, 1), landing: semaphore.NewWeighted(passesAtOnce),
		}
	}
	for i := range cfg.Repos {
		if policy := &cfg.Repos[i]; policy.Forge != "" {
			if b.shells[policy], err = gate.NewShell(cfg, policy, b.scratch()); err != nil {
				return nil, err
			}
			b.shells[policy].LogLimits(b.Log)
		}
	}
	if len(b.shells) == 0 {
		return nil, errors.New("no entry under repos has a forge, so there is nothing to serve; use `landbot land` for a plain git remote")
	}
	b.landing, b.speaking = loop.New(min(cfg.Poll, time.Minute)), loop.New(min(cfg.Poll, time.Minute))
	// Those that the config names outright are served from the first moment, listed or not.
	for _, site := range b.forges {
		b.serve(site, b.named(site))
	}
	return b, nil
}

func (b *Bot) scratch() string { return filepath.Join(b.WorkDir, "checkouts") }

// Config is the config in force.
func (b *Bot) Config() *config.Config { return b.config }

// PublicKey is the key that signs landings.
func (b *Bot) PublicKey() ssh.PublicKey { return b.signer.PublicKey() }

// Forge is a configured forge's client, or nil.
func (b *Bot) Forge(name string) forge.Forge {
	if site := b.forges[name]; site != nil {
		return site.forge
	}
	return nil
}

// Run serves until ctx ends, and returns once every pass and command has ended.
func (b *Bot) Run(ctx context.Context) {
	logging.Error(b.Log, "clear old checkouts", os.RemoveAll(b.scratch()))
	var running sync.WaitGroup
	for _, site := range b.forges {
		running.Go(func() { b.discover(ctx, site) })
	}
	failed := func(name string, err error) {
		if limit, limited := errors.AsType[*forge.RateLimitError](err); limited {
			b.Log.Info("waiting for a rate limit", zap.String("repo", name), zap.Time("until", limit.Until))
			return
		}
		logging.Error(b.Log.With(zap.String("repo", name)), "pass failed", err)
	}
	running.Go(func() { b.landing.Run(ctx, b.passOf(func(r *repo) pass { return r.driver.pass }), failed) })
	running.Go(func() { b.speaking.Run(ctx, b.passOf(func(r *repo) pass { return r.voice.pass }), failed) })
	running.Go(func() { b.hearPeers(ctx) })
	running.Wait()
	for _, r := range b.served() {
		r.retire()
	}
}

// pass says how soon the next one is due.
type pass func(context.Context) (time.Duration, error)

func (b *Bot) passOf(kind func(*repo) pass) loop.Pass {
	return func(ctx context.Context, name string) (time.Duration, error) {
		r := b.owned(name)
		if r == nil || r.identity.replaced.Load() {
			return loop.Never, nil
		}
		ctx, leave, serving := r.enter(ctx)
		if !serving {
			return loop.Never, nil
		}
		defer leave()
		return kind(r)(ctx)
	}
}

func (b *Bot) repo(name string) *repo {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.repos[name]
}

// Wake asks for a pass over a repository whose state in the store was changed from outside.
func (b *Bot) Wake(name string) {
	b.wakeHere(name)
	b.tell(name, replica.Changed)
}
