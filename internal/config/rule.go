package config

import (
	"strings"

	"landbot/internal/protocol/scope"
)

// ReadyOn is what stands in for a READY line.
type ReadyOn string

// The values of ready_on.
const (
	ReadyOnLine     ReadyOn = ""
	ReadyOnApproval ReadyOn = "approval"
	ReadyOnGreen    ReadyOn = "green"
)

// Rule gives a scope to the requests that match each of Epic, Profile and User that it sets.
type Rule struct {
	Epic              string // may hold *
	Profile           string
	User              string      // a login or org/team
	Scope             scope.Scope // paths, except and new_only
	EvidenceRequired  bool        // the repository's value unless the rule sets its own
	ReadyOn           ReadyOn
	RequiredApprovals int
	Approvers         []string `json:",omitzero"` // logins and teams; if empty, any writer
	NoTests           bool     `json:",omitzero"` // tests: false
	RedFirst          bool     `json:",omitzero"` // the repository's value unless the rule sets its own
}

func readRule(s *section, r *Repo) Rule {
	rule := Rule{
		Epic:    s.get("epic").matching(epicPattern, "an epic's id, which may hold *"),
		Profile: strings.ToLower(s.get("profile").matching(profileName, "one profile's name, of letters, digits and hyphens")),
		User:    s.get("user").account(),
		Scope:   scope.Scope{Paths: s.get("paths").paths(), NewOnly: s.get("new_only").paths(), Except: s.get("except").paths()},

		EvidenceRequired:  s.get("evidence_required").flag(r.Evidence.Required),
		ReadyOn:           ReadyOn(s.get("ready_on").oneOf(string(ReadyOnApproval), string(ReadyOnGreen))),
		RequiredApprovals: int(s.get("required_approvals").number(0, 0, 100)),
		Approvers:         each(s.get("approvers"), value.account),
	}
	readRuleTests(s, r.Tests, &rule)
	for _, key := range []string{"epic", "profile", "user"} {
		if v := s.get(key); v.written() && !v.present() {
			v.fail("is empty, so the rule would match everyone; leave the key out if that is meant")
		}
	}
	if v := s.get("approvers"); v.written() && len(rule.Approvers) == 0 {
		v.fail("is empty, so any writer's approval would count; leave the key out if that is meant")
	}
	if !s.get("paths").present() && !s.get("new_only").present() {
		s.get("paths").fail(`is required; write ["**"] for every path`)
	}
	if r.Forge == "" {
		s.forbid(needsForge, "ready_on")
		if len(rule.Approvers) > 0 {
			s.forbid(needsForge, "approvers")
		}
		if rule.RequiredApprovals > 0 {
			s.forbid(needsForge, "required_approvals")
		}
	} else if rule.ReadyOn == ReadyOnGreen && len(r.RequiredChecks) == 0 && r.Gate == nil {
		s.get("ready_on").fail("green needs required_checks or a gate in this entry, or pull requests would land untested")
	}
	s.finish()
	return rule
}
