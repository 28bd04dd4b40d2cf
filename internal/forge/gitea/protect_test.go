package gitea_test

import (
	"fmt"
	"strings"
	"testing"

	"landbot/test/forgetest"
)

// rules sums up the repository's rules, in their order.
func (p *project) rules() []string {
	var rules []struct {
		Name      string   `json:"rule_name"`
		Push      bool     `json:"enable_push_whitelist"`
		Pushers   []string `json:"push_whitelist_usernames"`
		Merge     bool     `json:"enable_merge_whitelist"`
		Mergers   []string `json:"merge_whitelist_usernames"`
		Approvals int      `json:"required_approvals"`
		Stale     bool     `json:"ignore_stale_approvals"`
	}
	p.Call(p.t, admin, "GET", "/branch_protections", nil, &rules)
	var lines []string
	for _, rule := range rules {
		lines = append(lines, fmt.Sprint(rule))
	}
	return lines
}

func TestProtectChangesOnlyWhatIsWrong(t *testing.T) {
	t.Parallel()
	p := newProject(t, "release/1", "dev")
	lent := p.withToken(must(p.server.NewToken(admin, "write:repository"))(t))
	for name, row := range map[string]struct {
		before  []body
		plan    []string
		after   []string
		remarks string
		refusal string
	}{
		"no rule": {
			plan:  []string{"dev observed", "main gated", "release/*"},
			after: []string{"{main true [bot] true [bot] 0 false}", "{release/* true [bot] true [bot] 0 false}"},
		},
		"a rule keeps its settings and its people": {
			before:  []body{{"rule_name": "main", "enable_push": true, "enable_push_whitelist": true, "push_whitelist_usernames": []string{dave}, "required_approvals": 2}},
			plan:    []string{"main"},
			after:   []string{"{main true [bot dave] true [bot] 2 false}"},
			remarks: "who else can push to main: dave",
		},
		"landbot is listed through a team": {
			before: []body{{"rule_name": "main", "enable_push": true, "enable_push_whitelist": true, "push_whitelist_teams": []string{"bots"},
				"enable_merge_whitelist": true, "merge_whitelist_teams": []string{"bots"}}},
			plan:    []string{"main"},
			after:   []string{"{main true [] true [] 0 false}"},
			remarks: "who else can push to main: the team bots",
		},
		"a wider rule is copied, and a narrower one amended": {
			before: []body{{"rule_name": "release/1"}, {"rule_name": "**", "enable_push": true, "required_approvals": 1, "ignore_stale_approvals": true}, {"rule_name": "dev"}},
			plan:   []string{"main", "release/*"},
			after: []string{"{release/1 true [bot] true [bot] 0 false}", "{main true [bot] true [bot] 1 true}", "{release/* true [bot] true [bot] 1 true}",
				"{** false [] false [] 1 true}", "{dev false [] false [] 0 false}"},
		},
		"a pattern that takes in the candidates": {
			plan:    []string{"dev observed", "** gated"},
			after:   []string{"{main true [bot] true [bot] 0 false}", "{release/1 true [bot] true [bot] 0 false}"},
			remarks: "no one rule can cover just **, so each of its branches has its own: run setup again after making one",
		},
		"a branch that is only observed now": {
			before:  []body{{"rule_name": "main", "enable_merge_whitelist": true, "merge_whitelist_usernames": []string{bot}}},
			plan:    []string{"main observed"},
			after:   []string{"{main false [] true [bot] 0 false}"},
			remarks: "only bot can merge into main, where it only observes: open the rule main to others",
		},
		"a rule that never applies": {
			before:  []body{{"rule_name": "*"}, {"rule_name": "main"}},
			plan:    []string{"main"},
			after:   []string{"{* false [] false [] 0 false}", "{main false [] false [] 0 false}"},
			refusal: "the rule * comes before the rule main",
		},
		"a rule over the candidates": {
			before:  []body{{"rule_name": "landbot/**"}},
			plan:    []string{"main gated"},
			after:   []string{"{landbot/** false [] false [] 0 false}", "{main true [bot] true [bot] 0 false}"},
			refusal: "the rule landbot/** covers the gate's branches",
		},
	} {
		p.ClearRules(t)
		for _, rule := range row.before {
			p.Call(t, admin, "POST", "/branch_protections", rule, nil)
		}
		before := p.rules()
		for _, round := range []string{name, name + ", again"} {
			done, err := lent.Protect(t.Context(), p.Name(), planFor(row.plan...), p.forge)
			if (err == nil) != (row.refusal == "") || !strings.Contains(fmt.Sprint(err), row.refusal) {
				t.Errorf("%s: %v", round, err)
			}
			after := p.rules()
			equal(t, round, after, row.after)
			equal(t, round+": remarks", strings.Join(done.Remarks, "\n"), row.remarks)
			equal(t, round+": tells of changes", len(done.Changes) > 0, fmt.Sprint(before) != fmt.Sprint(after))
			before = after
		}
	}

	p.ClearRules(t)
	_, err := lent.Protect(t.Context(), p.Name(), planFor("main"), p.withToken(p.server.Token(forgetest.Stranger)))
	if !strings.Contains(fmt.Sprint(err), "give that account write access") {
		t.Errorf("for an account that cannot write: %v", err)
	}
}
