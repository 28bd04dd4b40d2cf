package bot

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"landbot/internal/config"
	"landbot/internal/forge"
)

// repo is one served repository: its two kinds of pass, and their life. All that they hold in
// memory is a cache of git, the forge and the store.
type repo struct {
	*setting
	driver *driver // only the landing loop touches it
	voice  *voice  // only the speaking loop does, but for the desk's Heard

	held bool // it keeps its lock among the replicas; under Bot.mu

	retired context.Context
	stop    context.CancelFunc
	passes  sync.RWMutex // held for reading by each pass
}

// setting is what all the parts of one repository share. It is safe for concurrent use.
type setting struct {
	bot      *Bot
	site     *site
	name     string // as the store knows it
	naming   naming
	policies config.Policies
	identity *identity
	api      forge.Repo
	log      *zap.Logger
	urgent   atomic.Bool // the next landing pass must look, whatever woke it
}

func newRepo(b *Bot, site *site, names naming) *repo {
	name := strings.ToLower(names.recorded)
	s := &setting{
		bot: b, site: site, name: name, naming: names, policies: b.policies(site, name), log: b.Log.With(zap.String("repo", name)),
		identity: &identity{store: b.Store, site: site, name: name, now: b.Now},
	}
	s.api = ownWrites{forge.Sure{Repo: site.forge.Repo(names.current), Is: s.identity.is}, s.identity}
	r := &repo{setting: s, voice: newVoice(s)}
	r.driver = newDriver(s, r.voice.desk.Heard)
	r.retired, r.stop = context.WithCancel(context.Background())
	return r
}

func (s *setting) mirrorDir() string {
	return filepath.Join(s.bot.WorkDir, "mirrors", s.site.name, s.name+".git")
}

// idlePoll is the time between polls while nothing awaits an answer.
func (s *setting) idlePoll() time.Duration {
	return max(s.bot.config.Poll, s.site.forge.IdlePoll(int(s.site.repositories.Load())))
}

// hurry asks for a landing pass that looks at everything.
func (s *setting) hurry() {
	s.urgent.Store(true)
	s.bot.landing.Wake(s.name)
}

// speak asks for a pass that tells the forge what the store says.
func (s *setting) speak() { s.bot.speaking.Wake(s.name) }

// longestPass is far above what any pass needs. A pass that reaches it ends, and the next goes on from there.
const longestPass = 3 * time.Hour

// enter begins a pass, which ends early if the repository is retired.
func (r *repo) enter(ctx context.Context) (_ context.Context, leave func(), serving bool) {
	r.passes.RLock()
	if r.retired.Err() != nil {
		r.passes.RUnlock()
		return nil, nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, longestPass)
	forget := context.AfterFunc(r.retired, cancel)
	return ctx, func() { forget(); cancel(); r.passes.RUnlock() }, true
}

// retire ends the repository's passes and commands, and waits for them.
func (r *repo) retire() {
	r.stop()
	r.passes.Lock()
	defer r.passes.Unlock()
	r.driver.branches.close()
}
