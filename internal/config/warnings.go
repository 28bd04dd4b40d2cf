package config

import (
	"encoding/pem"
	"fmt"
	"maps"
	"slices"
	"strings"

	"landbot/internal/protocol"
)

// Warnings lists what is valid but probably not meant, or weaker than it looks.
func (c *Config) Warnings() []string {
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(c.Forges)) {
		if !slices.ContainsFunc(c.Repos, func(r Repo) bool { return r.Forge == name }) {
			warnings = append(warnings, fmt.Sprintf("forges.%s: no entry under repos uses it", name))
		}
		for _, login := range slices.Sorted(maps.Keys(c.Forges[name].AccountIDs)) {
			if !slices.Contains(c.Logins(name), login) {
				warnings = append(warnings, fmt.Sprintf("forges.%s: account_ids names %s, who has no role and no rule there", name, login))
			}
		}
		if forge := c.Forges[name]; forge.Kind.Product().IsApp() {
			if block, _ := pem.Decode([]byte(forge.PrivateKey)); block == nil {
				warnings = append(warnings, fmt.Sprintf("forges.%s: private_key is not in PEM form; give the App's .pem file as private_key_file", name))
			}
		}
	}
	for i := range c.Repos {
		r := &c.Repos[i]
		own := slices.Concat(r.shadowWarnings(c.Repos[:i]), r.roleWarnings(), r.ruleWarnings(), r.commandWarnings(),
			r.gateWarnings(), r.ignoreWarnings(), r.testsWarnings(), r.waiverWarnings(), r.guardWarnings())
		for _, warning := range own {
			warnings = append(warnings, fmt.Sprintf("repos[%d] (%s): %s", i, r.Name, warning))
		}
	}
	return warnings
}

func (r *Repo) shadowWarnings(earlier []Repo) []string {
	var warnings []string
	for _, branch := range r.Branches {
		at := slices.IndexFunc(earlier, func(e Repo) bool {
			return e.Governs(r.Name) && e.HasBranch(strings.ReplaceAll(branch, "**", "*/*"))
		})
		if at >= 0 {
			warnings = append(warnings, fmt.Sprintf("never applies to branch %s, since repos[%d] matches first; put the narrower entry first", branch, at))
		}
	}
	return warnings
}

func (r *Repo) roleWarnings() []string {
	if r.Forge == "" {
		if len(r.Workers)+len(r.Coordinators)+len(r.Owners) > 0 {
			return []string{"workers, coordinators and owners have no effect without a forge: on the command line, holding the key is the authority"}
		}
		return nil
	}
	var warnings []string
	if len(r.Owners) == 0 {
		warnings = append(warnings, "there are no owners, so nobody can approve a change to a fenced path")
	}
	if len(r.OwnerKeys) > 0 {
		return warnings
	}
	owners, coordinators := logins(r.Owners), logins(r.Coordinators)
	for _, worker := range logins(r.Workers) {
		if slices.Contains(owners, worker) {
			warnings = append(warnings, worker+" is both a worker and an owner, so an agent on that account can widen its own scope "+
				"and approve other agents' fenced changes; use separate accounts, or set owner_keys")
		} else if slices.Contains(coordinators, worker) {
			warnings = append(warnings, worker+" is both a worker and a coordinator, so an agent on that account can widen its own scope "+
				"with a brief or a grant; use separate accounts, or set owner_keys")
		}
	}
	return warnings
}

func (r *Repo) ruleWarnings() []string {
	if len(r.Rules) == 0 {
		return []string{"there are no rules, so an epic without a brief is refused"}
	}
	var warnings []string
	for i, rule := range r.Rules {
		warn := func(text string) { warnings = append(warnings, fmt.Sprintf("rules[%d] %s", i, text)) }
		if at := slices.IndexFunc(r.Rules[:i], func(earlier Rule) bool { return earlier.shadows(rule) }); at >= 0 {
			warn(fmt.Sprintf("never applies, since rules[%d] matches first", at))
		}
		switch {
		case rule.User == "" && rule.Epic+rule.Profile != "":
			warn("has no user, so it binds nobody: epic and profile are a worker's own claims, and only user or a brief binds a worker")
		case rule.User != "" && r.Forge == "":
			warn("names a user, but without a forge there is no pull request's author to match")
		}
		if rule.ReadyOn != ReadyOnLine && rule.EvidenceRequired {
			warn("has ready_on but still needs a handoff and a run; set evidence_required: false")
		}
		if rule.ReadyOn == ReadyOnGreen && rule.User == "" {
			warn("has ready_on: green and no user, so pull requests land without anyone asking for it")
		}
		if warning := rule.approversWarning(); warning != "" {
			warn(warning)
		}
	}
	return warnings
}

func (r Rule) approversWarning() string {
	approvers := logins(r.Approvers)
	// A listed App also counts towards the approvals that the forge's own rules ask for.
	isApp := func(name string) bool { return strings.HasSuffix(name, "[bot]") }
	switch {
	case len(approvers) == 0:
	case r.RequiredApprovals == 0 && r.ReadyOn != ReadyOnApproval && !slices.ContainsFunc(approvers, isApp):
		return "has approvers but asks for no approval; set required_approvals or ready_on: approval"
	case r.RequiredApprovals > len(approvers) && !slices.ContainsFunc(approvers, IsTeam):
		return "asks for more approvals than it has approvers, so nothing lands under it"
	}
	return ""
}

func (r Rule) shadows(later Rule) bool {
	covers := func(own, other string) bool { return own == "" || strings.EqualFold(own, other) }
	return r.MatchesEpic(protocol.EpicID(later.Epic)) && covers(r.Profile, later.Profile) && covers(r.User, later.User)
}

func (r *Repo) commandWarnings() []string {
	if r.Sandbox.None {
		return []string{"with sandbox: none, a worker's code runs with landbot's own rights, and can read its keys and tokens"}
	}
	return nil
}
