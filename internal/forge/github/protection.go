package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
)

var errHiddenProtection = errors.New("the branch has classic protection, whose required approvals the App may not read: " +
	"give it the permission Administration (read), or move the protection to a ruleset")

// rule is one rule of a ruleset, or a demand of classic protection in the same terms.
type rule struct {
	Type      string
	Ruleset   int64 // zero for classic protection
	Approvals int
	// Reviewers is set when the approvals must come from certain people, such as code owners.
	Reviewers bool
	Checks    []forge.RequiredCheck
	UpToDate  bool
	Threads   bool // conversations must be resolved
	SparesNew bool // it does not apply to the push that creates a branch
	Pattern   pattern
	// Allowed lists the Apps that classic protection lets past it.
	Allowed []int64
}

// wantsUpToDate follows GitHub, where the setting takes effect only beside a required check.
func (r rule) wantsUpToDate() bool { return r.UpToDate && len(r.Checks) > 0 }

// The demands of classic protection that no ruleset has, under names of landbot's own.
const lockBranch, restrictions, conversations = "lock_branch", "restrictions", "required_conversation_resolution"

// Protection is the strictest of classic protection and all rulesets, for they apply together.
func (r *repo) Protection(ctx context.Context, branch string) (forge.Protection, error) {
	classic, err := r.classicRules(ctx, branch)
	if err != nil {
		return forge.Protection{}, err
	}
	rules, err := r.rulesetRules(ctx, branch)
	if err != nil {
		return forge.Protection{}, err
	}
	var protection forge.Protection
	for _, rule := range append(classic, rules...) {
		protection.Approvals = max(protection.Approvals, rule.Approvals)
		if rule.Reviewers {
			protection.Approvals = max(protection.Approvals, 1)
		}
		protection.UpToDate = protection.UpToDate || rule.wantsUpToDate()
		for _, check := range rule.Checks {
			check.Skippable = true
			if check.Name != forge.StatusName && !slices.Contains(protection.Checks, check) {
				protection.Checks = append(protection.Checks, check)
			}
		}
	}
	return protection, nil
}

func (r *repo) IsProtected(ctx context.Context, branch string) (bool, error) {
	c := r.client
	c.scope = "protected" // classicRules keeps another part of the same reply
	return get(ctx, c, r.path+"/branches/"+url.PathEscape(branch), (*gh.Branch).GetProtected)
}

// classicRules needs the administration permission only for a branch with classic protection. The
// branch itself shows that it has some, but never how many approvals it asks for.
func (r *repo) classicRules(ctx context.Context, branch string) ([]rule, error) {
	type branchReply struct {
		Protected  bool // also by a ruleset
		Protection struct{ Enabled *bool }
	}
	path := r.path + "/branches/" + url.PathEscape(branch)
	classic, err := get(ctx, r.client, path, func(b branchReply) bool {
		if b.Protection.Enabled != nil {
			return *b.Protection.Enabled
		}
		return b.Protected
	})
	if err != nil || !classic {
		return nil, err
	}
	rules, err := get(ctx, r.client, path+"/protection", classicRulesOf)
	switch status := statusOf(err); {
	case status == http.StatusNotFound && messageOf(err) == "Branch not protected":
		return nil, nil
	case status == http.StatusNotFound || status == http.StatusForbidden:
		return nil, fmt.Errorf("%s: %w", branch, errHiddenProtection)
	}
	return rules, err
}

func classicRulesOf(p *gh.Protection) []rule {
	var rules []rule
	if reviews := p.RequiredPullRequestReviews; reviews != nil {
		asked := rule{
			Type: "pull_request", Approvals: reviews.RequiredApprovingReviewCount,
			Reviewers: reviews.RequireCodeOwnerReviews || reviews.RequireLastPushApproval,
		}
		if allowed := reviews.BypassPullRequestAllowances; allowed != nil {
			asked.Allowed = idsOf(allowed.Apps)
		}
		rules = append(rules, asked)
	}
	if required := p.RequiredStatusChecks; required != nil {
		var checks []forge.RequiredCheck
		for _, check := range required.GetChecks() {
			checks = append(checks, forge.RequiredCheck{Name: check.Context, AppID: max(check.GetAppID(), 0)}) // -1 is "any"
		}
		for _, name := range required.GetContexts() {
			if !slices.ContainsFunc(checks, func(c forge.RequiredCheck) bool { return c.Name == name }) {
				checks = append(checks, forge.RequiredCheck{Name: name})
			}
		}
		if len(checks) > 0 {
			rules = append(rules, rule{Type: "required_status_checks", Checks: checks, UpToDate: required.Strict})
		}
	}
	if linear := p.RequireLinearHistory; linear != nil && linear.Enabled {
		rules = append(rules, rule{Type: "required_linear_history"})
	}
	if p.GetRequiredSignatures().GetEnabled() {
		rules = append(rules, rule{Type: "required_signatures"})
	}
	if resolved := p.RequiredConversationResolution; resolved != nil && resolved.Enabled {
		rules = append(rules, rule{Type: conversations, Threads: true})
	}
	if p.GetLockBranch().GetEnabled() {
		rules = append(rules, rule{Type: lockBranch})
	}
	if p.Restrictions != nil {
		rules = append(rules, rule{Type: restrictions, Allowed: idsOf(p.Restrictions.Apps)})
	}
	return rules
}

func idsOf(apps []*gh.App) []int64 {
	var ids []int64
	for _, app := range apps {
		ids = append(ids, app.GetID())
	}
	return ids
}

// ruleReply is decoded here because go-github fails on any type of rule newer than itself.
type ruleReply struct {
	Type       string `json:"type"`
	Ruleset    int64  `json:"ruleset_id"`
	Parameters struct {
		Approvals  int  `json:"required_approving_review_count"`
		CodeOwners bool `json:"require_code_owner_review"`
		LastPush   bool `json:"require_last_push_approval"`
		Threads    bool `json:"required_review_thread_resolution"`
		UpToDate   bool `json:"strict_required_status_checks_policy"`
		SparesNew  bool `json:"do_not_enforce_on_create"`
		pattern
		Reviewers []struct {
			Approvals int `json:"minimum_approvals"`
		} `json:"required_reviewers"`
		Checks []struct {
			Context string `json:"context"`
			AppID   int64  `json:"integration_id"`
		} `json:"required_status_checks"`
	} `json:"parameters"`
}

func (r *repo) rulesetRules(ctx context.Context, branch string) ([]rule, error) {
	rules, err := list(ctx, r.client, r.path+"/rules/branches/"+url.PathEscape(branch), nil, each(ruleOf))
	if planLacksRulesets(err) {
		return nil, nil
	}
	return rules, err
}

func planLacksRulesets(err error) bool {
	return statusOf(err) == http.StatusForbidden && strings.HasPrefix(messageOf(err), "Upgrade to GitHub")
}

func ruleOf(reply ruleReply) rule {
	p := reply.Parameters
	r := rule{
		Type: reply.Type, Ruleset: reply.Ruleset, Approvals: p.Approvals, Reviewers: p.CodeOwners || p.LastPush,
		UpToDate: p.UpToDate, Threads: p.Threads, SparesNew: p.SparesNew, Pattern: p.pattern,
	}
	for _, reviewers := range p.Reviewers {
		r.Approvals = max(r.Approvals, reviewers.Approvals)
		r.Reviewers = r.Reviewers || reviewers.Approvals > 0
	}
	for _, check := range p.Checks {
		r.Checks = append(r.Checks, forge.RequiredCheck{Name: check.Context, AppID: max(check.AppID, 0)})
	}
	return r
}
