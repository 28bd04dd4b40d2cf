package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"
)

// Ruleset is a ruleset as GitHub's API takes it, and as its settings page imports it.
type Ruleset struct {
	Name        string `json:"name"`
	Target      string `json:"target"`
	Enforcement string `json:"enforcement"`
	Conditions  struct {
		RefName struct {
			Include []string `json:"include"`
			Exclude []string `json:"exclude"`
		} `json:"ref_name"`
	} `json:"conditions"`
	Rules  []plainRule `json:"rules"`
	Bypass []bypasser  `json:"bypass_actors"`
}

type plainRule struct {
	Type string `json:"type"`
}

type bypasser struct {
	ID   int64  `json:"actor_id"`
	Type string `json:"actor_type"`
	Mode string `json:"bypass_mode"`
}

// Rulesets stand in for the hook, which github.com lacks. They are two because a bypass covers a
// whole ruleset, and not even the App may rewind or delete a branch. breakGlass is a team's id, or zero.
func (f *Forge) Rulesets(branches []string, breakGlass int64) []Ruleset {
	updates := newRuleset("landbot: only the App moves these branches", branches, "creation", "update")
	updates.Bypass = append(updates.Bypass, bypasser{f.cfg.AppID, "Integration", "always"})
	if breakGlass != 0 {
		updates.Bypass = append(updates.Bypass, bypasser{breakGlass, "Team", "always"})
	}
	return []Ruleset{updates, newRuleset("landbot: nobody rewinds or deletes these branches", branches, "deletion", "non_fast_forward")}
}

func newRuleset(name string, branches []string, rules ...string) Ruleset {
	set := Ruleset{Name: name, Target: "branch", Enforcement: "active", Bypass: []bypasser{}}
	set.Conditions.RefName.Exclude = []string{}
	for _, branch := range branches {
		if strings.HasSuffix(branch, "**") { // to GitHub, a final ** stops at a slash
			branch += "/*"
		}
		set.Conditions.RefName.Include = append(set.Conditions.RefName.Include, "refs/heads/"+branch)
	}
	for _, rule := range rules {
		set.Rules = append(set.Rules, plainRule{rule})
	}
	return set
}

// canonical is the same for rulesets that differ only in the order of their lists.
func (s Ruleset) canonical() []string {
	refs := s.Conditions.RefName
	return []string{s.Target, s.Enforcement, unordered(refs.Include), unordered(refs.Exclude), unordered(s.Rules), unordered(s.Bypass)}
}

func unordered[T any](items []T) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

// TeamID finds org/team through the App's installation.
func (f *Forge) TeamID(ctx context.Context, team string) (int64, error) {
	c, path := f.team(team)
	id, err := get(ctx, c, path, (*gh.Team).GetID)
	if err != nil {
		return 0, fmt.Errorf("read team %s: %w", team, err)
	}
	return id, nil
}

// Admin acts with a repository admin's token. The App itself may not change its own fence.
type Admin struct{ client }

// Admin does no I/O.
func (f *Forge) Admin(token string) Admin {
	c := f.client("admin", newThrottle(f.base))
	c.rest = c.rest.WithAuthToken(token)
	return Admin{c}
}

// Apply creates the ruleset, or sets right the one of its name, and reports whether it had to.
func (a Admin) Apply(ctx context.Context, repo string, want Ruleset) (changed bool, err error) {
	type named struct {
		ID   int64
		Name string
	}
	path := repoPath(repo) + "/rulesets"
	present, err := list(ctx, a.client, path, url.Values{"includes_parents": {"false"}}, each(func(n named) named { return n }))
	if err != nil {
		return false, err
	}
	at := slices.IndexFunc(present, func(n named) bool { return n.Name == want.Name })
	if at < 0 {
		return true, a.send(ctx, http.MethodPost, path, want)
	}
	path = fmt.Sprintf("%s/%d", path, present[at].ID)
	have, err := get(ctx, a.client, path, Ruleset.canonical)
	if err != nil || slices.Equal(have, want.canonical()) {
		return false, err
	}
	return true, a.send(ctx, http.MethodPut, path, want)
}
