package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot/loop"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/logging"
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
func (b *Bot) policies(site *site, name string) config.Policies {
	var policies config.Policies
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
		wanted, err := b.survey(ctx, site)
		if err == nil {
			failures = 0
			b.serve(site, wanted)
			b.wakeBusy(ctx)
			logging.Error(b.Log, "delete unused mirrors", logging.Tag(logging.CodeFetch, b.sweepMirrors(site)))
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

// survey asks the forge what there is, and who the config's logins are.
func (b *Bot) survey(ctx context.Context, site *site) (_ map[string]naming, err error) {
	defer logging.Recover(&err)
	if !site.pinned {
		err := site.roles.Pin(ctx, b.config.Logins(site.name))
		logging.Error(b.Log.With(zap.String("forge", site.name)), "look up the config's accounts", logging.Tag(logging.CodeForge, err))
		site.pinned = err == nil
	}
	listed, err := site.forge.Repositories(ctx)
	if err != nil {
		return nil, err
	}
	// An admin's token reaches repositories that are not listed as its own.
	for name, names := range b.named(site) {
		if slices.ContainsFunc(listed, func(r forge.Repository) bool { return strings.EqualFold(r.Name, name) }) {
			continue
		}
		if found, err := site.forge.Repo(names.current).Repository(ctx); err == nil && !slices.Contains(listed, found) {
			listed = append(listed, found)
		}
	}
	return b.follow(ctx, site, listed)
}

// follow names the listed repositories that the config governs, and follows renames by id.
func (b *Bot) follow(ctx context.Context, site *site, listed []forge.Repository) (map[string]naming, error) {
	known, err := b.census(ctx, site)
	if err != nil {
		return nil, err
	}
	// Those that are known go first, so that one which was renamed has left its old name free.
	slices.SortStableFunc(listed, func(x, y forge.Repository) int { return cmp.Compare(known.names[y.ID], known.names[x.ID]) })
	wanted := b.named(site)
	for _, repository := range listed {
		name, before := strings.ToLower(repository.Name), known.names[repository.ID]
		if len(b.policies(site, name)) == 0 {
			// Renamed out of the config: it goes on under the name that the config and its hook know.
			if named, found := wanted[before]; found && !slices.ContainsFunc(listed, func(r forge.Repository) bool { return strings.EqualFold(r.Name, before) }) {
				wanted[before] = naming{named.recorded, repository.Name}
			}
			continue
		}
		if before != name {
			if err := b.identify(ctx, site, repository, known); err != nil {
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
