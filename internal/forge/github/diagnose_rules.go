package github

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/forge"
)

const (
	addBypass         = `Put the App on that ruleset's bypass list, as "Always allow"`
	excludeCandidates = addBypass + ", or exclude refs/heads/landbot/**/* from its targets."
)

// diagnoseFence says whether rulesets keep everyone but landbot from moving a branch.
func diagnoseFence(branch forge.PlannedBranch, sets []binding) forge.Diagnosis {
	const fix = "Run landbot setup, which prints the two rulesets, or applies them with an admin's token. A private repository needs a paid plan."
	check := "rulesets on " + branch.Name
	has := func(kind string) bool {
		return slices.ContainsFunc(sets, func(set binding) bool { return set.has(kind) })
	}
	switch {
	case branch.Observe && has("update"):
		return warning(check, "a ruleset restricts updates while landbot only observes, so only its bypass list can merge",
			"Disable that ruleset, or set mode: enforce.")
	case branch.Observe:
		return good(check, "none restricts updates, as landbot only observes")
	case !has("update"):
		return bad(check, "no ruleset restricts updates, so any writer can go round landbot", fix)
	case isPattern(branch.Name) && !has("creation"):
		return bad(check, "no ruleset restricts creations, so any writer can make such a branch, with anything on it", fix)
	}
	for _, ban := range []string{"deletion", "non_fast_forward"} {
		if !slices.ContainsFunc(sets, func(set binding) bool { return set.has(ban) && !set.has("update") && !set.bypassed() }) {
			return bad(check, "the rule "+ban+" is missing, or is in a ruleset that the App bypasses", fix)
		}
	}
	return good(check, "updates are restricted, and rewinds and deletion refused; who else may bypass that, GitHub shows only to an admin")
}

// diagnosePush names each ruleset that stands in the way of a push.
func diagnosePush(check string, p push, sets []binding) []forge.Diagnosis {
	fix, what := addBypass+".", "landbot's push"
	if p.creates {
		fix, what = excludeCandidates, "a branch such as "+p.branch
	}
	var found []forge.Diagnosis
	for _, set := range sets {
		sure, unsure := objections(set.rules, p, refuses), objections(set.rules, p, mayRefuse)
		switch {
		case set.bypassed() || len(sure)+len(unsure) == 0:
		case len(sure) > 0 && set.CanBypass != "":
			found = append(found, bad(check, fmt.Sprintf("%s refuses %s, by its rules: %s", set, what, strings.Join(sure, ", ")), fix))
		default:
			found = append(found, unknown(check, fmt.Sprintf("%s may refuse %s, by its rules: %s", set, what, strings.Join(append(sure, unsure...), ", ")), fix))
		}
	}
	return found
}

func diagnoseCandidates(check string, p push, sets []binding) []forge.Diagnosis {
	found := diagnosePush(check, p, sets)
	for _, set := range sets {
		if set.has("deletion") && !set.bypassed() {
			found = append(found, warning(check, set.String()+" keeps landbot from deleting them, so they pile up", excludeCandidates))
		}
	}
	if len(found) == 0 {
		return []forge.Diagnosis{good(check, "no ruleset refuses a branch such as "+p.branch)}
	}
	return found
}

// diagnoseClassic names what in a branch's classic protection refuses a landing. An App can be let
// past only two of its settings.
func diagnoseClassic(branch string, rules []rule, app int64) []forge.Diagnosis {
	const settings = "In the branch's rule under Settings > Branches, "
	var found []forge.Diagnosis
	refuse := func(detail, fix string) {
		found = append(found, bad("push to "+branch, "classic protection "+detail, fix))
	}
	var others []rule
	for _, rule := range rules {
		switch {
		case slices.Contains(rule.Allowed, app):
		case rule.Type == lockBranch:
			refuse("locks the branch", settings+`turn off "Lock branch".`)
		case rule.Type == restrictions:
			refuse("lets only some push, and the App is not among them", settings+`add the App under "Restrict who can push to matching branches".`)
		case rule.Type == "pull_request":
			refuse("asks for a pull request, and so refuses landbot's push", settings+`add the App under "Allow specified actors to bypass required pull requests". `+
				"Only an organisation's repository has that; otherwise move the rule to a ruleset that the App may bypass.")
		default:
			others = append(others, rule)
		}
	}
	if names := objections(others, landingOn(branch), refuses); len(names) > 0 {
		refuse("refuses landbot's push, by rules that no App can bypass: "+strings.Join(names, ", "),
			`Move them to a ruleset with the App on its bypass list, as "Always allow", and turn them off under Settings > Branches.`)
	}
	return found
}

// unenforced names the demands that a bypass drops and that landbot does not keep in GitHub's place.
var unenforced = map[string]string{
	"workflows": "required workflows", "code_scanning": "code scanning", "required_deployments": "deployments",
	"code_quality": "code quality", "code_coverage": "code coverage", "license_compliance_scanning": "licence compliance",
}

var aboutCommits = []string{"required_signatures", "commit_message_pattern", "commit_author_email_pattern", "committer_email_pattern"}

// diagnoseDropped says what becomes of the rules that landbot's push has to bypass.
func diagnoseDropped(branch forge.PlannedBranch, sets []binding, classic []rule) []forge.Diagnosis {
	var (
		found            []forge.Diagnosis
		dropped, commits []string
	)
	rules := slices.Clone(classic)
	for _, set := range sets {
		rules = append(rules, set.rules...)
		if set.bypassed() {
			commits = append(commits, slices.DeleteFunc(slices.Clone(aboutCommits), func(kind string) bool { return !set.has(kind) })...)
		}
	}
	for _, rule := range rules {
		if name := unenforced[rule.Type]; name != "" {
			dropped = append(dropped, name)
		}
		if rule.Threads {
			dropped = append(dropped, "resolved conversations")
		}
	}
	if len(dropped) > 0 {
		found = append(found, bad("dropped rules on "+branch.Name, "landbot lands without what these rules ask for: "+joinOnce(dropped),
			"Name their jobs under required_checks, let reviewers request changes in place of open conversations, and turn those rules off."))
	}
	if len(commits) > 0 {
		found = append(found, warning("commit rules on "+branch.Name, "the App's bypass also lifts these from the workers' commits that it lands: "+joinOnce(commits),
			"Move them to a ruleset that targets the workers' branches."))
	}
	if slices.ContainsFunc(rules, func(r rule) bool { return r.Reviewers }) {
		found = append(found, bad("reviewers of "+branch.Name, "a rule asks for certain reviewers, such as code owners; landbot only counts its approvals",
			"Put those paths under fence, with their reviewers as owners, or name the reviewers as a rule's approvers; and turn that part of the rule off."))
	}
	if slices.ContainsFunc(rules, rule.wantsUpToDate) {
		detail := "landbot refuses a READY that is behind it, since there is no gate"
		if branch.Gated {
			detail = "the gate tests each merge, so a branch may be behind it"
		}
		found = append(found, good("up to date with "+branch.Name, detail))
	}
	return found
}

func joinOnce(names []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}
