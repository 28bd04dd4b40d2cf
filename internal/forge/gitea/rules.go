package gitea

import (
	"fmt"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
	"landbot/internal/git/refname"
)

// This file decides what a repository's branch protection should be. It does no I/O.

// ownFolder holds the candidates. Nobody can delete a protected branch, so no rule may cover it.
const ownFolder = "landbot"

// rule is a branch protection rule.
type rule struct {
	sdk.BranchProtection
	Priority *int64 `json:"priority"` // nil on a server where rules cannot be reordered
}

// rules are in the server's order. Only the first that matches a branch applies to it.
type rules []rule

// applying is the place of the rule for a branch, or for a whole pattern of the config, or -1.
func (all rules) applying(name string) int {
	return slices.IndexFunc(all, func(r rule) bool { return ruleMatches(r.RuleName, typical(name)) })
}

// overCandidates names the rule that would keep the gate's branches from being deleted, or "".
func (all rules) overCandidates(plan forge.Plan) string {
	for _, branch := range plan.Branches {
		if at := all.applying(branch.Candidate); at >= 0 && branch.Candidate != "" {
			return all[at].RuleName
		}
	}
	return ""
}

func (r rule) limitsPushes() bool { return r.EnablePush && r.EnablePushWhitelist }

// otherPushers lists who may push beside one account, under a rule that limits pushes.
func (r rule) otherPushers(self string) []string {
	others := slices.DeleteFunc(slices.Clone(r.PushWhitelistUsernames), func(login string) bool { return strings.EqualFold(login, self) })
	for _, team := range r.PushWhitelistTeams {
		others = append(others, "the team "+team)
	}
	if r.PushWhitelistDeployKeys {
		others = append(others, "deploy keys")
	}
	if r.UnprotectedFilePatterns != "" {
		others = append(others, "any writer who changes only "+r.UnprotectedFilePatterns)
	}
	return others
}

// remarks say what an admin should know of a rule that setup has been through.
func (r rule) remarks(self string, overrides bool) []string {
	var remarks []string
	if others := r.otherPushers(self); len(others) > 0 {
		remarks = append(remarks, fmt.Sprintf("who else can push to %s: %s", r.RuleName, strings.Join(others, ", ")))
	} else if overrides {
		remarks = append(remarks, fmt.Sprintf("only %s can push to %s: put those who hold override keys on its push allow-list", self, r.RuleName))
	}
	if r.ProtectedFilePatterns != "" {
		remarks = append(remarks, fmt.Sprintf("the rule %s declines every landing that changes %s", r.RuleName, r.ProtectedFilePatterns))
	}
	if r.RequireSignedCommits {
		remarks = append(remarks, fmt.Sprintf("the rule %s declines every landing with a commit whose signature the server cannot verify", r.RuleName))
	}
	return remarks
}

// governing is the part of the plan that a branch, or all of a pattern, falls under.
func governing(plan forge.Plan, name string) (forge.PlannedBranch, bool) {
	for _, planned := range plan.Branches {
		if refname.Protected([]string{planned.Name}, refname.Heads+typical(name)) {
			return planned, true
		}
	}
	return forge.PlannedBranch{}, false
}

// onlyEnforced reports whether a rule of this name binds no branch but those that landbot alone moves.
func onlyEnforced(plan forge.Plan, name string, branches []string) bool {
	enforced := func(branch string) bool {
		planned, governed := governing(plan, branch)
		return governed && !planned.Observe
	}
	known := slices.Clone(branches)
	for _, planned := range plan.Branches {
		known = append(known, planned.Name)
	}
	return enforced(name) && !reachesOwnBranches(name) && !slices.ContainsFunc(known, func(branch string) bool {
		return ruleMatches(name, typical(branch)) && !enforced(branch)
	})
}

// toProtect lists the names that need a sound rule: the plan's own, then whatever lies within its
// patterns, where a narrower rule may come first.
func toProtect(plan forge.Plan, all rules, branches []string) []string {
	var names []string
	for _, planned := range plan.Branches {
		names = append(names, planned.Name)
	}
	for _, r := range all {
		if !isGlob(strings.ReplaceAll(r.RuleName, "*", "")) {
			names = append(names, r.RuleName)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(names, branches...), func(name string) bool {
		planned, governed := governing(plan, name)
		repeated := seen[name]
		seen[name] = true
		return repeated || !governed || planned.Observe
	})
}

// remedy is what gives a name a sound rule when the one that applies, if any, is not.
type remedy int

const (
	amendRule  remedy = iota // it binds only landbot's branches
	addRule                  // none applies
	copyRule                 // it binds other branches too, which must stay as they are
	eachBranch               // no one rule would do for this pattern
	reorder                  // its own rule stands behind a wider one; an admin must say which is meant
)

func (all rules) remedyFor(name string, plan forge.Plan, branches []string) remedy {
	at, pattern := all.applying(name), strings.Contains(name, "*")
	switch {
	case at >= 0 && (onlyEnforced(plan, all[at].RuleName, branches) || !pattern && strings.EqualFold(all[at].RuleName, ruleNamed(name))):
		return amendRule
	case pattern && !onlyEnforced(plan, ruleNamed(name), branches):
		return eachBranch
	case at < 0:
		return addRule
	case slices.ContainsFunc(all, func(r rule) bool { return r.RuleName == ruleNamed(name) }):
		return reorder
	case pattern && all[at].Priority == nil: // plain names come first there, and then the oldest pattern
		return eachBranch
	}
	return copyRule
}
