package land

import (
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/land/ledger"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
)

// terms is what the config and the briefs ask of one request.
type terms struct {
	policy    checks.Policy
	approvals int
	brief     string
}

// Layout says where a policy keeps evidence.
func Layout(policy *config.Repo) checks.Layout {
	return checks.Layout{HandoffDir: policy.Evidence.HandoffDir, RunsDir: policy.Evidence.RunsDir}
}

func (l *Lander) terms(request Request, handoff *protocol.Handoff) (terms, error) {
	t := terms{policy: checks.Policy{
		Layout: Layout(l.Policy), BranchPrefix: l.Policy.BranchPrefix, Fence: l.Policy.Fence, BriefLimit: l.Policy.BriefLimit,
		EvidenceRequired: l.Policy.Evidence.Required, Results: l.Policy.Evidence.Results, SignedApprovals: len(l.Policy.OwnerKeys) > 0,
	}}
	var ruled scope.Scope
	if rule := FirstRule(request.Rules, request.Epic, handoff); rule != nil {
		ruled, t.approvals = rule.Scope, rule.RequiredApprovals
		if rule.ReadyOn == config.ReadyOnApproval {
			t.approvals = max(t.approvals, 1) // the approval that stood for READY must still stand
		}
		if rule.ReadyOn != config.ReadyOnLine || l.Policy.Evidence.Required && !rule.EvidenceRequired {
			t.policy.BranchPrefix = "" // a rule for people and other bots, who name their own branches
		}
		t.policy.Rule, t.policy.EvidenceRequired = &rule.Scope, rule.EvidenceRequired
	}
	lapsed := lapsedBriefs(request.Briefs, l.ledger.Of(request.Epic))
	if lapsed == len(request.Briefs) {
		return t, nil
	}
	var lines []protocol.Line
	for _, brief := range request.Briefs {
		lines, t.brief = append(lines, brief.Line), brief.Key
	}
	assignment, briefed := protocol.Assign(lines, lapsed)
	assigned, err := assignment.Widen(ruled)
	if briefed {
		assigned, err = assignment.Compile()
		t.policy.Rule, t.policy.BriefBranch = nil, assignment.Branch
	}
	if briefed || t.policy.Rule != nil {
		t.policy.Assigned = &assigned
	}
	return t, err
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

// lapsedBriefs counts the briefs, from the oldest, that a landing which still stands used up. A
// record names the brief that it used, which holds even when the forge's clock differs from ours.
func lapsedBriefs(briefs []Brief, landings []ledger.Landing) int {
	lapsed := 0
	for _, landing := range landings {
		// Work that came back with a later landing stands or falls with that one.
		if newest := landings[len(landings)-1]; landing.Revert != "" || newest.Revert != "" && newest.Brief != "" && newest.Brief == landing.Brief {
			continue
		}
		used := slices.IndexFunc(briefs, func(b Brief) bool { return b.Key != "" && b.Key == landing.Brief })
		for i, brief := range briefs {
			if i <= used || used < 0 && !brief.At.IsZero() && brief.At.Before(landing.Time) {
				lapsed = max(lapsed, i+1)
			}
		}
	}
	return lapsed
}
