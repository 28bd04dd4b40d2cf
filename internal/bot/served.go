package bot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"landbot/internal/config"
	"landbot/internal/logging"
)

// serve makes these, and no others, the served repositories of a forge.
func (b *Bot) serve(site *site, wanted map[string]naming) {
	for _, served := range b.served() {
		switch {
		case served.site != site:
		case served.identity.replaced.Load():
			b.discard(served.name)
		case wanted[served.name] != served.naming:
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
		all = append(all, Served{Name: r.name, Forge: r.site.name, Policies: r.policies, MirrorDir: r.mirrorDir()})
	}
	slices.SortFunc(all, func(a, b Served) int { return strings.Compare(a.Name, b.Name) })
	return all
}
