package bot

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot/loop"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/logging"
	"landbot/internal/store"
)

// pollsPerDiscovery is how many polls pass before a forge's repositories are listed again.
const pollsPerDiscovery = 10

func (s *site) lookAgain() {
	select {
	case s.rediscover <- struct{}{}:
	default:
	}
}

// policies lists the config's entries for a repository on a forge. A name belongs to the forge
// of the first entry that matches it.
func (b *Bot) policies(site *site, name string) []*config.Repo {
	var policies []*config.Repo
	for i := range b.config.Repos {
		policy := &b.config.Repos[i]
		switch {
		case policy.Forge == "" || !policy.Governs(name):
		case policy.Forge == site.name:
			policies = append(policies, policy)
		case len(policies) == 0:
			return nil
		}
	}
	return policies
}

// discover keeps the set of served repositories in step with a forge.
func (b *Bot) discover(ctx context.Context, site *site) {
	b.wakeBusy(ctx)
	b.offer()
	for failures := 0; ; {
		wait := pollsPerDiscovery * b.config.Poll
		wanted, err := b.list(ctx, site)
		if err == nil {
			failures = 0
			b.serve(site, wanted)
			b.wakeBusy(ctx)
		} else {
			failures++
			wait = loop.Backoff(failures, wait)
			logging.Error(b.Log.With(zap.String("forge", site.name)), "list repositories", logging.Tag(logging.CodeForge, err))
		}
		if ctx.Err() == nil {
			b.listed(site, wanted)
		}
		// The first second bounds how often webhooks can make landbot list them all.
		if !sleep(ctx, time.Second, nil) || !sleep(ctx, wait-time.Second, site.rediscover) {
			return
		}
	}
}

func sleep(ctx context.Context, duration time.Duration, wake <-chan struct{}) bool {
	select {
	case <-ctx.Done():
		return false
	case <-wake:
	case <-time.After(duration):
	}
	return true
}

// naming is the names of one repository.
type naming struct {
	recorded string // in its records; in lower case, the store's
	current  string // on its forge
}

func (b *Bot) named(site *site) map[string]naming {
	wanted := map[string]naming{}
	for _, policy := range b.config.Repos {
		if !strings.Contains(policy.Name, "*") && len(b.policies(site, policy.Name)) > 0 {
			wanted[strings.ToLower(policy.Name)] = naming{policy.Name, policy.Name}
		}
	}
	return wanted
}

// list asks the forge what there is, and follows renames by id.
func (b *Bot) list(ctx context.Context, site *site) (map[string]naming, error) {
	listed, err := site.forge.Repositories(ctx)
	if err != nil {
		return nil, err
	}
	identities, err := store.Identities.All(ctx, b.Store.Reader)
	if err != nil {
		return nil, err
	}
	known := map[int64]string{}
	for name, identity := range identities {
		if identity.Forge == site.name {
			known[identity.ID] = name
		}
	}
	wanted := b.named(site)
	for _, repository := range listed {
		name, before := strings.ToLower(repository.Name), known[repository.ID]
		if len(b.policies(site, name)) == 0 {
			// Renamed out of the config: it goes on under the name that the config and its hook know.
			if named, found := wanted[before]; found && !slices.ContainsFunc(listed, func(r forge.Repository) bool { return strings.EqualFold(r.Name, before) }) {
				wanted[before] = naming{named.recorded, repository.Name}
			}
			continue
		}
		if before != name {
			if err := b.identify(ctx, site, repository, before, identities[before].Former); err != nil {
				return nil, err
			}
			delete(wanted, before)
		}
		if _, named := wanted[name]; !named {
			wanted[name] = naming{repository.Name, repository.Name}
		}
	}
	return wanted, nil
}

// identify notes a repository's id, and takes over what is stored under its former name.
func (b *Bot) identify(ctx context.Context, site *site, repository forge.Repository, before string, former []string) error {
	name := strings.ToLower(repository.Name)
	if before != "" {
		former = append(former, before)
		b.drop(before)
		b.drop(name)
		b.Log.Info("repository renamed", zap.String("from", before), zap.String("repo", name))
	}
	return b.Store.Write(ctx, func(tx *store.Tx) error {
		// Another replica may have been first, and a second move would wipe out what it moved.
		if noted, err := store.Identities.Load(ctx, tx.Reader, name); err != nil || noted.Forge == site.name && noted.ID == repository.ID {
			return err
		}
		if before != "" {
			if err := tx.Rename(ctx, before, name); err != nil {
				return err
			}
		}
		return store.Identities.Put(ctx, tx, name, store.Identity{Forge: site.name, ID: repository.ID, Former: former})
	})
}

// serve makes these, and no others, the served repositories of a forge.
func (b *Bot) serve(site *site, wanted map[string]naming) {
	for _, served := range b.served() {
		if served.site == site && wanted[served.name] != served.naming {
			b.drop(served.name)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	site.repositories.Store(int64(len(wanted)))
	added := 0
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if b.repos[name] != nil {
			continue
		}
		b.repos[name], b.names[strings.ToLower(wanted[name].current)] = newRepo(b, site, wanted[name]), name
		// Spread out, so that a start does not spend the forge's rate limit at once.
		b.landing.WakeIn(name, site.forge.IdlePoll(added))
		b.speaking.Wake(name)
		added++
	}
}

// wakeBusy lets the repositories with unfinished work go first.
func (b *Bot) wakeBusy(ctx context.Context) {
	busy, err := b.Store.BusyRepos(ctx)
	logging.Error(b.Log, "find unfinished work", logging.Tag(logging.CodeStore, err))
	for _, name := range busy {
		b.landing.Wake(name)
	}
}

func (b *Bot) served() []*repo {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Values(b.repos))
}

// drop stops serving a repository, and waits until nothing runs for it.
func (b *Bot) drop(name string) {
	b.mu.Lock()
	r := b.repos[name]
	delete(b.repos, name)
	maps.DeleteFunc(b.names, func(_, stored string) bool { return stored == name })
	b.mu.Unlock()
	if r != nil {
		r.retire()
	}
}

// Served describes a repository that the bot serves.
type Served struct {
	Name      string // in lower case, as the store knows it
	Forge     string
	Policies  []*config.Repo
	MirrorDir string
}

// Repos lists the served repositories by name.
func (b *Bot) Repos() []Served {
	var all []Served
	for _, r := range b.served() {
		all = append(all, Served{Name: r.name, Forge: r.site.name, Policies: r.policies, MirrorDir: r.mirror.Dir})
	}
	slices.SortFunc(all, func(a, b Served) int { return strings.Compare(a.Name, b.Name) })
	return all
}
