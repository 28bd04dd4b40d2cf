package githubtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"landbot/internal/forge"
	"landbot/test/testkit"
)

type protection struct {
	approvals int
	checks    []forge.RequiredCheck
}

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

// SetRules sets a named ruleset for the branch, from a JSON array of rules.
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
	set.Bypass = []fields{{"actor_type": "Integration", "actor_id": AppID, "bypass_mode": "always"}}
	r.rulesets = append(slices.DeleteFunc(r.rulesets, func(old *ruleset) bool { return old.Name == name }), set)
}

// ProtectClassic gives the branch classic protection.
func (r *Repo) ProtectClassic(branch string, approvals int, checks ...forge.RequiredCheck) {
	defer r.server.lock()()
	r.classic[branch] = protection{approvals, checks}
}

// Rulesets is every ruleset as JSON, as an admin sees it.
func (r *Repo) Rulesets(tb testing.TB) string {
	tb.Helper()
	defer r.server.lock()()
	encoded, err := json.Marshal(r.rulesets)
	testkit.Must(tb, err)
	return string(encoded)
}

func (r *Repo) rulesOn(branch string) []fields {
	var rules []fields
	for _, set := range r.rulesets {
		covers := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, branchRef(branch)) }
		if set.Enforcement != "active" || !slices.ContainsFunc(set.Conditions.RefName.Include, covers) {
			continue
		}
		for _, rule := range set.Rules {
			rules = append(rules, fields{"ruleset_id": set.ID, "ruleset_source_type": "Repository", "ruleset_source": r.name}.with(rule))
		}
	}
	return rules
}

func (p protection) checksJSON() fields {
	contexts := []string{}
	checks := all(p.checks, func(check forge.RequiredCheck) fields {
		contexts = append(contexts, check.Name)
		return fields{"context": check.Name, "app_id": orNull(check.AppID)}
	})
	return fields{"contexts": contexts, "checks": checks}
}

// getBranch shows the checks of classic protection, but not its approvals.
func getBranch(c *call) reply {
	branch, url := c.PathValue("branch"), c.repo.url()
	tip := c.repo.refs[branchRef(branch)]
	if tip == "" {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	classic, enabled := c.repo.classic[branch]
	commit := fields{"comment_count": 0, "message": "", "tree": fields{"sha": tip, "url": url}, "url": url}.fill(nil, "author committer")
	return ok(fields{
		"name": branch, "protected": enabled || len(c.repo.rulesOn(branch)) > 0, "protection_url": url,
		"protection": fields{"enabled": enabled, "required_status_checks": classic.checksJSON()},
		"_links":     fields{"html": url, "self": url},
		"commit":     node(0, url).with(fields{"sha": tip, "comments_url": url, "commit": commit, "parents": []fields{}}).fill(nil, "author committer"),
	})
}

func getProtection(c *call) reply {
	classic, enabled := c.repo.classic[c.PathValue("branch")]
	if !enabled {
		return refuse(http.StatusNotFound, "Branch not protected")
	}
	return ok(fields{
		"required_status_checks":        classic.checksJSON(),
		"required_pull_request_reviews": fields{"required_approving_review_count": classic.approvals}.fill(false, "dismiss_stale_reviews require_code_owner_reviews"),
	})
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

// getRuleset shows who may bypass only to an admin.
func getRuleset(c *call) reply {
	at := c.rulesetIndex()
	if at < 0 {
		return notFound()
	}
	shown := *c.repo.rulesets[at]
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
