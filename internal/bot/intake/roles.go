package intake

import (
	"context"
	"strings"
	"sync"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
)

// membershipLife is how long an answer about a team is believed.
const membershipLife = time.Minute

// Roles says who is who on one forge. It is safe for concurrent use.
type Roles struct {
	Forge forge.Forge // nil: only logins match

	mu      sync.Mutex
	members map[[2]string]bool
	since   time.Time
}

// Speaker gives a login its roles under a policy.
func (r *Roles) Speaker(ctx context.Context, policy *config.Repo, login string) (speaker checks.Speaker, err error) {
	speaker.Login = login
	for role, names := range map[*bool][]string{
		&speaker.Worker: policy.Workers, &speaker.Coordinator: policy.Coordinators, &speaker.Owner: policy.Owners,
	} {
		if *role, err = r.Among(ctx, login, names...); err != nil {
			return checks.Speaker{}, err
		}
	}
	return speaker, nil
}

// Rules keeps the rules that can apply to a pull request by this author.
func (r *Roles) Rules(ctx context.Context, policy *config.Repo, author string) ([]config.Rule, error) {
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

// Among reports whether login is one of the names, or in a team that is.
func (r *Roles) Among(ctx context.Context, login string, names ...string) (bool, error) {
	for _, name := range names {
		if strings.EqualFold(name, login) {
			return true, nil
		}
	}
	for _, name := range names {
		if strings.Contains(name, "/") && r.Forge != nil && login != "" {
			if member, err := r.inTeam(ctx, name, login); member || err != nil {
				return member, err
			}
		}
	}
	return false, nil
}

func (r *Roles) inTeam(ctx context.Context, team, login string) (bool, error) {
	key := [2]string{strings.ToLower(team), strings.ToLower(login)}
	r.mu.Lock()
	if time.Since(r.since) > membershipLife {
		r.members, r.since = map[[2]string]bool{}, time.Now()
	}
	member, known := r.members[key]
	r.mu.Unlock()
	if known {
		return member, nil
	}
	member, err := r.Forge.InTeam(ctx, team, login)
	if err == nil {
		r.mu.Lock()
		r.members[key] = member
		r.mu.Unlock()
	}
	return member, err
}
