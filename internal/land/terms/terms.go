// Package terms works out what the config and an epic's briefs ask of one request. It does no I/O.
package terms

import (
	"strings"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
)

// Terms is what one request is judged by.
type Terms struct {
	Policy checks.Policy
	Brief  string // the key of the newest brief or grant in force
}

// Layout says where a policy keeps evidence.
func Layout(policy *config.Repo) checks.Layout {
	return checks.Layout{HandoffDir: policy.Evidence.HandoffDir, RunsDir: policy.Evidence.RunsDir}
}

// Life puts a policy in the terms of package life. repo is the name for which approvals are signed.
func Life(repo string, policy *config.Repo) life.Policy {
	return life.Policy{Repo: repo, OwnerKeys: policy.OwnerKeys, Observe: policy.Observe, Desk: policy.Desk != nil, MaxReturns: policy.MaxReturns()}
}

// Of gives the terms under the rule that applies, which may be nil, and the briefs in force. A
// brief takes the place of the rule's scope, and grants alone add to it.
func Of(policy *config.Repo, rule *config.Rule, assigned life.Assigned) (Terms, error) {
	t := ruled(policy, rule)
	if len(assigned.InForce) == 0 {
		return t, nil
	}
	t.Brief = assigned.InForce[len(assigned.InForce)-1].Key
	var (
		allowed scope.Scope
		err     error
	)
	switch {
	case assigned.Briefed:
		allowed, err = assigned.Compile()
		t.Policy.Rule, t.Policy.BriefBranch = nil, assigned.Branch
	case rule != nil:
		allowed, err = assigned.Widen(rule.Scope)
	default:
		return t, nil // a grant gives no scope where there is none
	}
	t.Policy.Assigned = &allowed
	return t, err
}

func ruled(policy *config.Repo, rule *config.Rule) Terms {
	t := Terms{Policy: checks.Policy{
		Layout: Layout(policy), BranchPrefix: policy.BranchPrefix, Fence: policy.Fence, BriefLimit: policy.BriefLimit,
		EvidenceRequired: policy.Evidence.Required, Results: policy.Evidence.Results, SignedApprovals: len(policy.OwnerKeys) > 0,
		Guards: checks.Guards(policy.Guards),
	}}
	if rule == nil {
		return t
	}
	t.Policy.Rule, t.Policy.EvidenceRequired = &rule.Scope, rule.EvidenceRequired
	t.Policy.Approvals, t.Policy.Approvers = rule.RequiredApprovals, rule.Approvers
	if rule.ReadyOn == config.ReadyOnApproval {
		t.Policy.Approvals = max(t.Policy.Approvals, 1) // the approval that stood for READY must still stand
	}
	if rule.ReadyOn != config.ReadyOnLine || policy.Evidence.Required && !rule.EvidenceRequired {
		t.Policy.BranchPrefix = "" // a rule for people and other bots, who name their own branches
	}
	return t
}

// FirstRule is the first of the rules that fits the epic and its handoff's profile, or nil.
func FirstRule(rules []config.Rule, epic protocol.EpicID, handoff *protocol.Handoff) *config.Rule {
	for i, rule := range rules {
		if rule.MatchesEpic(epic) && (rule.Profile == "" || handoff != nil && strings.EqualFold(rule.Profile, handoff.Profile)) {
			return &rules[i]
		}
	}
	return nil
}
