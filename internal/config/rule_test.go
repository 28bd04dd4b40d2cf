package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func withRule(keys string) string {
	return hosted + "    rules: [{paths: a, evidence_required: false, " + keys + "}]"
}

func TestApproversArePinnedLikeOtherRoles(t *testing.T) {
	c := mustParse(t, withRule(`ready_on: approval, approvers: ["@Dave", "helper[bot]", acme/leads]`))
	if got := c.Logins("g"); !slices.Equal(got, []string{"alice", "dave", "helper[bot]"}) {
		t.Errorf("the logins are %q", got)
	}
	digest := func(keys string) string { return mustParse(t, withRule("ready_on: approval, "+keys)).Repos[0].Digest }
	if own := c.Repos[0].Digest; own != digest(`approvers: [acme/leads, dave, "helper[bot]"]`) || own == digest("approvers: dave") {
		t.Error("the digest must follow who the approvers are, and not how they are written")
	}
}

func TestMistakesInApproversAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		withRule("approvers: []"):    "approvers: is empty",
		withRule("approvers: "):      "approvers: is empty",
		withRule("approvers: [a b]"): "one login or org/team",
		"repos: [{name: acme/plain, rules: [{paths: a, approvers: dave}]}]": "approvers: " + needsForge,
	} {
		_, err := parse(text)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
}

func TestApproversWhoCannotMatterAreWarnedOf(t *testing.T) {
	for keys, want := range map[string]string{
		"approvers: dave": "asks for no approval",
		"approvers: [dave, Dave], required_approvals: 2": "more approvals than",
		"approvers: [dave, bob], required_approvals: 2":  "",
		"approvers: acme/leads, required_approvals: 2":   "",
		"approvers: dave, ready_on: approval":            "",
		`approvers: "helper[bot]"`:                       "",
	} {
		warnings := mustParse(t, withRule(keys)).Warnings()
		got := strings.Join(slices.DeleteFunc(warnings, func(warning string) bool { return !strings.Contains(warning, "approvers") }), "")
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
}
