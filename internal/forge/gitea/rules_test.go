package gitea

import (
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
)

func TestRulesMatchAsInGitea(t *testing.T) {
	for pair, want := range map[string]bool{
		"main MAIN": true, "main main2": false, "m* Main": false, "* a/b": false, "** a/b": true, "land** landbot/main/0": true,
		"a/** a": false, "v? v1": true, "a?b a/b": false, "v[0-9].x v1.x": true, "v[0-9].x v1-x": false, "v[!0-9] v1": false,
		"{main,dev/*} dev/a": true, "{main,dev} main,dev": false, `a\{b a{b`: true, "a{b a{b": true, "a,b* a,b": true,
	} {
		name, branch, _ := strings.Cut(pair, " ")
		if got := ruleMatches(name, branch); got != want {
			t.Errorf("the rule %s on %s: %t", name, branch, got)
		}
	}
}

func TestRemedies(t *testing.T) {
	for name, row := range map[string]struct {
		target, observed, rules string
		unordered               bool
		want                    remedy
	}{
		"one segment spares the candidates":     {target: "*", want: addRule},
		"another folder spares them":            {target: "release/**", want: addRule},
		"any folder does not":                   {target: "*/stable", want: eachBranch},
		"nor does ** within a word":             {target: "l**", want: eachBranch},
		"a pattern with an observed branch":     {target: "release/*", observed: "release/old", want: eachBranch},
		"a rule in another case":                {target: "main", rules: "Main", want: amendRule},
		"a rule for several names":              {target: "main", rules: "{main,dev}", want: copyRule},
		"a name where rules cannot be moved":    {target: "main", rules: "*", unordered: true, want: copyRule},
		"a pattern where rules cannot be moved": {target: "release/*", rules: "**", unordered: true, want: eachBranch},
	} {
		plan := forge.Plan{Branches: []forge.PlannedBranch{{Name: row.observed, Observe: true}, {Name: row.target}}}
		if row.observed == "" {
			plan.Branches = plan.Branches[1:]
		}
		var all rules
		for _, ruleName := range strings.Fields(row.rules) {
			r := rule{BranchProtection: sdk.BranchProtection{RuleName: ruleName}}
			if !row.unordered {
				r.Priority = new(int64(1))
			}
			all = append(all, r)
		}
		if got := all.remedyFor(row.target, plan, nil); got != row.want {
			t.Errorf("%s: remedy %d, want %d", name, got, row.want)
		}
	}
}

func TestRemarksOnARule(t *testing.T) {
	for want, settings := range map[string]sdk.BranchProtection{
		"put those who hold override keys":              {PushWhitelistUsernames: []string{"bot"}},
		"deploy keys, any writer who changes only *.md": {PushWhitelistDeployKeys: true, UnprotectedFilePatterns: "*.md"},
		"declines every landing that changes go.mod":    {ProtectedFilePatterns: "go.mod"},
		"cannot verify": {RequireSignedCommits: true},
	} {
		if got := strings.Join(rule{BranchProtection: settings}.remarks("bot", true), "\n"); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}
