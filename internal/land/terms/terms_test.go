package terms

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/test/testkit"
)

// entry reads a repository's entry with these further keys, as an admin would write them.
func entry(t *testing.T, keys string) *config.Repo {
	t.Helper()
	text := "forges: {g: {kind: gitea, url: 'https://git.example.com', token: t, webhook_secret: s}}\n" +
		"repos: [{name: acme/toy, forge: g, workers: [alice], required_checks: [ci], " + keys + "}]"
	c, err := config.Parse("c.yaml", []byte(text), func(string) string { return "" })
	testkit.Must(t, err)
	return &c.Repos[0]
}

// said makes briefs and grants of texts. Their keys are k1, k2 and so on.
func said(t *testing.T, texts ...string) []life.Line {
	t.Helper()
	var lines []life.Line
	for i, text := range texts {
		parsed := protocol.ParseText(text)
		if len(parsed) != 1 || parsed[0].Fault != nil {
			t.Fatalf("%q is not one good line", text)
		}
		lines = append(lines, life.Line{Line: parsed[0], Key: fmt.Sprintf("k%d", i+1)})
	}
	return lines
}

func termsOf(t *testing.T, policy *config.Repo, assigned life.Assigned) Terms {
	t.Helper()
	terms, err := Of(policy, FirstRule(policy.Rules, "wc-3", nil), assigned)
	testkit.Must(t, err)
	return terms
}

func TestTheFirstRuleThatFitsApplies(t *testing.T) {
	rules := entry(t, "rules: [{epic: 'wc-*', profile: docs, paths: a}, {profile: ops, paths: b}, {epic: 'wc-*', paths: c}, {epic: wc-3, paths: d}]").Rules
	for name, row := range map[string]struct {
		epic    protocol.EpicID
		handoff *protocol.Handoff
		want    *config.Rule
	}{
		"epic and profile, in any letter case":    {"WC-3", &protocol.Handoff{Profile: "Docs"}, &rules[0]},
		"a profile alone fits any epic":           {"db-1", &protocol.Handoff{Profile: "ops"}, &rules[1]},
		"another profile falls through":           {"wc-3", &protocol.Handoff{Profile: "code"}, &rules[2]},
		"without a handoff there is no profile":   {"wc-3", nil, &rules[2]},
		"the profile does not excuse other epics": {"db-1", &protocol.Handoff{Profile: "docs"}, nil},
	} {
		if got := FirstRule(rules, row.epic, row.handoff); got != row.want {
			t.Errorf("%s: got %+v, want %+v", name, got, row.want)
		}
	}
}

func TestARuleSetsApprovalsEvidenceAndThePrefix(t *testing.T) {
	type asked struct {
		approvals int
		evidence  bool
		prefix    string
	}
	const optional = "evidence: {required: false}, "
	for keys, want := range map[string]asked{
		"rules: []":           {0, true, "claude/"},
		"rules: [{paths: a}]": {0, true, "claude/"},
		"rules: [{paths: a, required_approvals: 2}]":                     {2, true, "claude/"},
		"rules: [{paths: a, ready_on: approval}]":                        {1, true, ""},
		"rules: [{paths: a, ready_on: approval, required_approvals: 3}]": {3, true, ""},
		"rules: [{paths: a, ready_on: green}]":                           {0, true, ""},
		"rules: [{paths: a, evidence_required: false}]":                  {0, false, ""},
		optional + "rules: []":                                           {0, false, "claude/"},
		optional + "rules: [{paths: a}]":                                 {0, false, "claude/"},
		optional + "rules: [{paths: a, evidence_required: true}]":        {0, true, "claude/"},
	} {
		terms := termsOf(t, entry(t, "branch_prefix: claude/, "+keys), life.Assigned{})
		if got := (asked{terms.Policy.Approvals, terms.Policy.EvidenceRequired, terms.Policy.BranchPrefix}); got != want {
			t.Errorf("%s asks %+v, want %+v", keys, got, want)
		}
	}
}

const (
	brief = "EPIC wc-3: branch claude/wc-3, scope briefed"
	grant = "EPIC wc-3 GRANT granted"
)

func TestABriefReplacesTheRulesScopeAndAGrantAddsToIt(t *testing.T) {
	type given struct {
		ruled    bool   // the rule's scope applies
		assigned string // what briefs and grants allow; "-" if they say nothing
		branch   string
		key      string // for the record
	}
	const rule, none = "rules: [{paths: ruled}]", "rules: []"
	for name, row := range map[string]struct {
		rules string
		texts []string
		used  string // by an earlier landing
		want  given
	}{
		"a rule alone":              {rule, nil, "", given{true, "-", "", ""}},
		"a brief against a rule":    {rule, []string{brief}, "", given{false, "briefed", "claude/wc-3", "k1"}},
		"a brief without a rule":    {none, []string{brief}, "", given{false, "briefed", "claude/wc-3", "k1"}},
		"a brief and a later grant": {rule, []string{brief, grant}, "", given{false, "briefed granted", "claude/wc-3", "k2"}},
		"a grant with a rule":       {rule, []string{grant}, "", given{true, "ruled granted", "", "k1"}},
		"a grant without a rule":    {none, []string{grant}, "", given{false, "-", "", "k1"}},
		"a brief that has lapsed":   {rule, []string{brief}, "k1", given{true, "-", "", ""}},
		"a grant after that lapse":  {rule, []string{brief, grant}, "k1", given{true, "ruled granted", "", "k2"}},
	} {
		terms := termsOf(t, entry(t, row.rules), life.Assign(said(t, row.texts...), []life.Landing{{Brief: row.used}}))
		got := given{terms.Policy.Rule != nil, allowed(terms.Policy), terms.Policy.BriefBranch, terms.Brief}
		if got != row.want {
			t.Errorf("%s: got %+v, want %+v", name, got, row.want)
		}
	}
}

func allowed(policy checks.Policy) string {
	if policy.Assigned == nil {
		return "-"
	}
	var paths []string
	for _, path := range []string{"ruled", "briefed", "granted"} {
		if policy.Assigned.Allows(path, false) {
			paths = append(paths, path)
		}
	}
	return strings.Join(paths, " ")
}

func TestABriefLiftsNothingButTheRulesScope(t *testing.T) {
	policy := entry(t, "branch_prefix: claude/, fence: ci/, brief_limit: src/, rules: [{paths: a, required_approvals: 2, approvers: [bob, dave]}],"+
		" evidence: {handoff_dir: h, runs_dir: r, results: [unit]}")
	for _, signed := range []bool{false, true} {
		if signed {
			policy.OwnerKeys = make([]ssh.PublicKey, 1)
		}
		got := termsOf(t, policy, life.Assign(said(t, brief), nil))
		want := Terms{Brief: "k1", Policy: checks.Policy{
			Layout: checks.Layout{HandoffDir: "h", RunsDir: "r"}, BranchPrefix: "claude/", EvidenceRequired: true, Results: []string{"unit"},
			Fence: policy.Fence, BriefLimit: policy.BriefLimit, SignedApprovals: signed, Assigned: got.Policy.Assigned, BriefBranch: "claude/wc-3",
			Approvals: 2, Approvers: []string{"bob", "dave"},
		}}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestAStoredPatternThatCannotBeReadIsAnError(t *testing.T) {
	policy := entry(t, "rules: [{paths: a}]")
	for _, briefed := range []bool{false, true} {
		assigned := life.Assigned{Briefed: briefed, InForce: said(t, grant)}
		assigned.Grants.Allow = []string{"../outside"}
		if _, err := Of(policy, &policy.Rules[0], assigned); err == nil {
			t.Errorf("no error when briefed is %t", briefed)
		}
	}
}

func TestLifeGetsWhatItDecidesBy(t *testing.T) {
	for keys, want := range map[string]life.Policy{
		"mode: observe":          {Repo: "acme/old", Observe: true},
		"desk: {max_returns: 3}": {Repo: "acme/old", Desk: true, MaxReturns: 3},
	} {
		policy := entry(t, keys)
		policy.OwnerKeys = make([]ssh.PublicKey, 1)
		want.OwnerKeys = policy.OwnerKeys
		if got := Life("acme/old", policy); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v", keys, got)
		}
	}
}
