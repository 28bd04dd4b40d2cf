// Package roles says who is who on one forge. The config lists logins, and a login can pass to a
// stranger, so each is pinned to the account that it meant when landbot first saw it.
package roles

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/life"
)

// membershipLife is how long an answer about a team is believed.
const membershipLife = time.Minute

// Keeper makes pins outlast the process.
type Keeper interface {
	// Keep adds the pins for logins that have none, and returns all of them.
	Keep(ctx context.Context, pins life.Pins) (life.Pins, error)
}

// Roles is safe for concurrent use.
type Roles struct {
	Forge  forge.Forge // nil: only logins match
	IDs    life.Pins   // the config's own, which win over what was seen
	Keeper Keeper      // nil: only the config's pins count
	Now    func() time.Time

	mu      sync.Mutex
	pins    life.Pins // nil until they are loaded; replaced, never changed
	members map[membership]bool
	since   time.Time
}

type membership struct {
	team    string
	account life.Account
}

// Speaker gives an account its roles under a policy.
func (r *Roles) Speaker(ctx context.Context, policy *config.Repo, account life.Account) (speaker life.Speaker, err error) {
	speaker.Account = account
	for role, names := range map[*bool][]string{
		&speaker.Worker: policy.Workers, &speaker.Coordinator: policy.Coordinators, &speaker.Owner: policy.Owners,
	} {
		if *role, err = r.Among(ctx, account, names...); err != nil {
			return life.Speaker{}, err
		}
	}
	pins, err := r.Pins(ctx)
	if pins.Taken(account) && lists(policy.Logins(), account.Login) {
		speaker.TookFrom = pins.Named(account.Login).ID
	}
	return speaker, err
}

func lists(names []string, login string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, login) })
}

// Rules keeps the rules that can apply to a pull request by this author.
func (r *Roles) Rules(ctx context.Context, policy *config.Repo, author life.Account) ([]config.Rule, error) {
	var rules []config.Rule
	for _, rule := range policy.Rules {
		applies := rule.User == ""
		if !applies {
			var err error
			if applies, err = r.Among(ctx, author, rule.User); err != nil {
				return nil, err
			}
		}
		if applies {
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

// Among reports whether an account is one that the names mean, or in a team that is.
func (r *Roles) Among(ctx context.Context, account life.Account, names ...string) (bool, error) {
	pins, err := r.Pins(ctx)
	// A login that could not be looked up, as one that is hidden, is pinned when its holder first shows.
	if err == nil && account.ID > 0 && lists(names, account.Login) && pins.Named(account.Login).ID == 0 {
		pins, err = r.keep(ctx, life.Pins{strings.ToLower(account.Login): account.ID})
	}
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(names, func(name string) bool { return pins.Named(name).Is(account) }) {
		return true, nil
	}
	for _, name := range names {
		if config.IsTeam(name) && r.Forge != nil && account.Login != "" && account.ID != life.Ghost {
			if member, err := r.inTeam(ctx, name, account); member || err != nil {
				return member, err
			}
		}
	}
	return false, nil
}

// Pins is the pins in force. Callers do not change it.
func (r *Roles) Pins(ctx context.Context) (life.Pins, error) {
	r.mu.Lock()
	pins := r.pins
	r.mu.Unlock()
	if pins != nil {
		return pins, nil
	}
	return r.keep(ctx, nil)
}

// Pin looks up the logins that have no pin yet, so that even an owner who never speaks is known by id.
func (r *Roles) Pin(ctx context.Context, logins []string) error {
	pins, err := r.Pins(ctx)
	if err != nil {
		return err
	}
	found := life.Pins{}
	for _, login := range logins {
		if pins.Named(login).ID != 0 {
			continue
		}
		account, lookupErr := r.Forge.Account(ctx, login)
		if lookupErr == nil {
			found[strings.ToLower(login)] = account.ID
		} else if !errors.Is(lookupErr, forge.ErrNotFound) {
			err = cmp.Or(err, lookupErr)
		}
	}
	_, keepErr := r.keep(ctx, found)
	return cmp.Or(keepErr, err)
}

func (r *Roles) keep(ctx context.Context, seen life.Pins) (life.Pins, error) {
	pins := life.Pins{}
	if r.Keeper != nil {
		kept, err := r.Keeper.Keep(ctx, seen)
		if err != nil {
			return nil, err
		}
		maps.Copy(pins, kept)
	}
	maps.Copy(pins, r.IDs)
	r.mu.Lock()
	defer r.mu.Unlock()
	// Another caller may have kept more meanwhile.
	for login, id := range r.pins {
		pins[login] = cmp.Or(pins[login], id)
	}
	r.pins = pins
	return pins, nil
}

func (r *Roles) inTeam(ctx context.Context, team string, account life.Account) (bool, error) {
	key := membership{strings.ToLower(team), account}
	r.mu.Lock()
	if now := r.Now(); now.Sub(r.since) > membershipLife {
		r.members, r.since = map[membership]bool{}, now
	}
	member, known := r.members[key]
	r.mu.Unlock()
	if known {
		return member, nil
	}
	member, err := r.Forge.InTeam(ctx, team, account.Login)
	if err == nil {
		r.mu.Lock()
		r.members[key] = member
		r.mu.Unlock()
	}
	return member, err
}
