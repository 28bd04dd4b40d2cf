package config

import (
	"math"
	"slices"
	"strings"
)

// IsTeam reports whether a name in the config is org/team, and no login.
func IsTeam(name string) bool { return strings.Contains(name, "/") }

// Logins lists, in lower case, the logins that the entry gives a role or a rule.
func (r *Repo) Logins() []string {
	names := slices.Concat(r.Workers, r.Coordinators, r.Owners)
	for _, rule := range r.Rules {
		names = append(append(names, rule.User), rule.Approvers...)
	}
	return slices.DeleteFunc(logins(names), IsTeam)
}

// Logins lists, in lower case, the logins that the entries on one forge give a role or a rule.
func (c *Config) Logins(forge string) []string {
	var all []string
	for i := range c.Repos {
		if c.Repos[i].Forge == forge {
			all = append(all, c.Repos[i].Logins()...)
		}
	}
	return sorted(all)
}

func readAccountIDs(s *section) map[string]int64 {
	var ids map[string]int64
	for _, name := range s.keys {
		v, login := s.entries[name], strings.ToLower(strings.TrimPrefix(name, "@"))
		if !account.MatchString(name) || IsTeam(name) {
			v.fail("must be one login, with its account's id as the value")
		}
		if _, repeated := ids[login]; repeated {
			v.fail("names a login twice; letter case is ignored")
		}
		if ids == nil {
			ids = map[string]int64{}
		}
		ids[login] = v.required().number(0, 1, math.MaxInt64)
	}
	return ids
}
