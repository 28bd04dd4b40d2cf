package github

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"landbot/internal/record"
)

// committerEmail is on every commit that landbot makes, as author and as committer.
const committerEmail = "landbot@noreply.invalid"

// push is a kind of push that landbot makes, as far as a rule can tell.
type push struct {
	branch  string
	creates bool
	message string // a typical one
}

func landingOn(branch string) push {
	entry := record.Record{Kind: record.Epic, Epic: "wc-3"}
	return push{branch: branch, message: entry.Message("Merge wc-3: Count words (#7)")}
}

func candidateAt(branch string) push {
	return push{branch: branch, creates: true, message: "landbot candidate: not a landing\n\nRun 4TQZ7HXK2MJWBN5RCD3FGLPV6A.\n"}
}

// effect is what a rule does to a push by someone who may not bypass it.
type effect int

const (
	passes effect = iota
	mayRefuse
	refuses
)

func refusesIf(refused bool) effect {
	if refused {
		return refuses
	}
	return passes
}

// wantsPullRequest lists the rules that only a merge on GitHub can meet. Its documentation does
// not say whether they stop a new branch.
var wantsPullRequest = []string{"pull_request", "merge_queue", "code_scanning", "code_quality", "code_coverage", "license_compliance_scanning"}

// effectOn also says what the rule objects to, where its type does not.
func (r rule) effectOn(p push) (effect, string) {
	switch r.Type {
	case "deletion", "non_fast_forward", "copilot_code_review", "tag_name_pattern", conversations:
		return passes, ""
	case "file_path_restriction", "file_extension_restriction", "max_file_path_length", "max_file_size":
		return passes, "" // the worker's own push has met them
	case "creation":
		return refusesIf(p.creates), ""
	case "update":
		return refusesIf(!p.creates), ""
	case "required_status_checks", "workflows":
		return refusesIf(!p.creates || !r.SparesNew), ""
	case "required_linear_history", "required_signatures", "required_deployments", lockBranch, restrictions:
		return refuses, ""
	case "branch_name_pattern":
		if !p.creates {
			return passes, ""
		}
		return r.Pattern.effectOn(p.branch)
	case "commit_message_pattern":
		return r.Pattern.effectOn(strings.TrimSpace(p.message))
	case "commit_author_email_pattern", "committer_email_pattern":
		return r.Pattern.effectOn(committerEmail)
	}
	if slices.Contains(wantsPullRequest, r.Type) && !p.creates {
		return refuses, ""
	}
	return mayRefuse, ""
}

// pattern is what a rule wants of a name, a message or an address.
type pattern struct {
	Operator string `json:"operator"`
	Pattern  string `json:"pattern"`
	Negate   bool   `json:"negate"`
}

func (p pattern) effectOn(text string) (effect, string) {
	var matched bool
	switch p.Operator {
	case "starts_with":
		matched = strings.HasPrefix(text, p.Pattern)
	case "ends_with":
		matched = strings.HasSuffix(text, p.Pattern)
	case "contains":
		matched = strings.Contains(text, p.Pattern)
	default:
		expression, err := regexp.Compile(p.Pattern) // GitHub's syntax is RE2 too
		if err != nil || p.Operator != "regex" {
			return mayRefuse, ""
		}
		matched = expression.MatchString(text)
	}
	fault := "does not match"
	if matched {
		fault = "matches"
	}
	firstLine, _, _ := strings.Cut(text, "\n")
	return refusesIf(matched == p.Negate), fmt.Sprintf("%q %s %s", firstLine, fault, p.Pattern)
}

// objections names the rules that have this effect on a push.
func objections(rules []rule, p push, wanted effect) []string {
	var names []string
	for _, rule := range rules {
		effect, why := rule.effectOn(p)
		switch {
		case effect != wanted:
		case why != "":
			names = append(names, rule.Type+" ("+why+")")
		default:
			names = append(names, rule.Type)
		}
	}
	return names
}
