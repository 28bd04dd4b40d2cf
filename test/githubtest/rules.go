package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"landbot/test/testkit"
)

type ruleset struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	Source      string `json:"source"`
	Target      string `json:"target"`
	Enforcement string `json:"enforcement"`
	Conditions  struct {
		RefName struct {
			Include []string `json:"include"`
			Exclude []string `json:"exclude"`
		} `json:"ref_name"`
	} `json:"conditions"`
	Rules  []fields `json:"rules"`
	Bypass []fields `json:"bypass_actors,omitempty"`
	// CanBypass is set only in a reply.
	CanBypass string `json:"current_user_can_bypass,omitempty"`
}

// Protect sets a ruleset for the branch, which the App may bypass.
func (r *Repo) Protect(_ testing.TB, branch string, approvals int, checks ...string) {
	r.setRules("protect "+branch, branch, []fields{
		{"type": "pull_request", "parameters": fields{"required_approving_review_count": approvals}.
			fill(false, "dismiss_stale_reviews_on_push require_code_owner_review require_last_push_approval required_review_thread_resolution")},
		{"type": "required_status_checks", "parameters": fields{
			"strict_required_status_checks_policy": false,
			"required_status_checks":               all(checks, func(name string) fields { return fields{"context": name} }),
		}},
	})
}

// SetRules sets a named ruleset for a branch or pattern, from a JSON array of rules. The App may bypass it.
func (r *Repo) SetRules(tb testing.TB, name, branch, rules string) {
	tb.Helper()
	var decoded []fields
	testkit.Must(tb, json.Unmarshal([]byte(rules), &decoded))
	r.setRules(name, branch, decoded)
}

func (r *Repo) setRules(name, branch string, rules []fields) {
	defer r.server.lock()()
	set := &ruleset{ID: r.server.nextID(), Name: name, Source: r.name, Target: "branch", Enforcement: "active", Rules: rules}
	set.Conditions.RefName.Include, set.Conditions.RefName.Exclude = []string{branchRef(branch)}, []string{}
	set.Bypass = appBypass("always")
	r.rulesets = append(slices.DeleteFunc(r.rulesets, func(old *ruleset) bool { return old.Name == name }), set)
}

// SetBypass says how the App may bypass a ruleset: always, exempt, pull_request, or with "" not at all.
func (r *Repo) SetBypass(tb testing.TB, name, mode string) {
	tb.Helper()
	defer r.server.lock()()
	at := slices.IndexFunc(r.rulesets, func(set *ruleset) bool { return set.Name == name })
	if at < 0 {
		tb.Fatalf("%s has no ruleset %q", r.name, name)
	}
	r.rulesets[at].Bypass = nil
	if mode != "" {
		r.rulesets[at].Bypass = appBypass(mode)
	}
}

func appBypass(mode string) []fields {
	return []fields{{"actor_type": "Integration", "actor_id": float64(AppID), "bypass_mode": mode}}
}

// bypassOf is a user's current_user_can_bypass.
func (s *Server) bypassOf(set *ruleset, user string) string {
	for _, actor := range set.Bypass {
		id, _ := actor["actor_id"].(float64)
		listed := actor["actor_type"] == "Integration" && id == AppID && user == Bot
		for _, t := range s.teams {
			listed = listed || actor["actor_type"] == "Team" && int64(id) == t.id && slices.Contains(t.members, user)
		}
		if listed {
			return strings.Replace(fmt.Sprint(actor["bypass_mode"]), "pull_request", "pull_requests_only", 1)
		}
	}
	return "never"
}

// Rulesets is every ruleset as JSON, as an admin sees it.
func (r *Repo) Rulesets(tb testing.TB) string {
	tb.Helper()
	defer r.server.lock()()
	encoded, err := json.Marshal(r.rulesets)
	testkit.Must(tb, err)
	return string(encoded)
}

func (set *ruleset) covers(branch string) bool {
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, branchRef(branch)) }
	refs := set.Conditions.RefName
	return set.Enforcement == "active" && slices.ContainsFunc(refs.Include, matches) && !slices.ContainsFunc(refs.Exclude, matches)
}

func (r *Repo) rulesOn(branch string) []fields {
	var rules []fields
	for _, set := range r.rulesets {
		if !set.covers(branch) {
			continue
		}
		for _, rule := range set.Rules {
			rules = append(rules, fields{"ruleset_id": set.ID, "ruleset_source_type": "Repository", "ruleset_source": r.name}.with(rule))
		}
	}
	return rules
}

func listRules(c *call) reply {
	return ok(paged(c, c.repo.rulesOn(c.PathValue("branch")), func(rule fields) fields { return rule }))
}

func listRulesets(c *call) reply {
	return ok(paged(c, c.repo.rulesets, func(set *ruleset) fields {
		return fields{"id": set.ID, "name": set.Name, "source": set.Source, "enforcement": set.Enforcement}
	}))
}

func (c *call) rulesetIndex() int {
	return slices.IndexFunc(c.repo.rulesets, func(set *ruleset) bool { return set.ID == number(c.PathValue("ruleset_id")) })
}

// getRuleset shows who may bypass only to an admin, and to everyone whether they may.
func getRuleset(c *call) reply {
	at := c.rulesetIndex()
	if at < 0 {
		return notFound()
	}
	shown := *c.repo.rulesets[at]
	shown.CanBypass = c.server.bypassOf(&shown, c.sender())
	if c.user != Admin {
		shown.Bypass = nil
	}
	return ok(shown)
}

func putRuleset(c *call) reply {
	set := &ruleset{Source: c.repo.name}
	if !c.decode(set) {
		return invalid("ruleset")
	}
	if c.Method == http.MethodPut {
		at := c.rulesetIndex()
		if at < 0 {
			return notFound()
		}
		set.ID, c.repo.rulesets[at] = c.repo.rulesets[at].ID, set
		return ok(set)
	}
	if slices.ContainsFunc(c.repo.rulesets, func(old *ruleset) bool { return old.Name == set.Name }) {
		return invalid("Name must be unique")
	}
	set.ID = c.server.nextID()
	c.repo.rulesets = append(c.repo.rulesets, set)
	return created(set)
}
