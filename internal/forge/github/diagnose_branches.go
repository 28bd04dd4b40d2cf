package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
	"landbot/internal/git/refname"
)

func (r *repo) diagnoseBranches(ctx context.Context, branches []forge.PlannedBranch) []forge.Diagnosis {
	var found []forge.Diagnosis
	c := r.client
	c.scope = "archived" // Repository keeps another part of the same reply
	archived, err := get(ctx, c, r.path, (*gh.Repository).GetArchived)
	switch {
	case err != nil:
		found = append(found, unreadable("repository", err))
	case archived:
		return append(found, bad("repository", "is archived, so GitHub refuses every push", "Unarchive it in its settings, or take it out of the config."))
	}
	for i, branch := range branches {
		found = append(found, r.diagnoseBranch(ctx, branch)...)
		if isPattern(branch.Name) {
			found = append(found, r.diagnoseUnder(ctx, branch, branches[:i], found)...)
		}
	}
	return found
}

func isPattern(branch string) bool { return strings.Contains(branch, "*") }

// diagnoseUnder finds the rules that only some of a pattern's branches have.
func (r *repo) diagnoseUnder(ctx context.Context, pattern forge.PlannedBranch, earlier []forge.PlannedBranch, said []forge.Diagnosis) []forge.Diagnosis {
	names, err := list(ctx, r.client, r.path+"/branches", url.Values{"protected": {"true"}}, each((*gh.Branch).GetName))
	if err != nil {
		return []forge.Diagnosis{unreadable("protection of "+pattern.Name, err)}
	}
	var found []forge.Diagnosis
	for _, name := range names {
		governs := func(planned forge.PlannedBranch) bool {
			return refname.Matches(refname.Heads, []string{planned.Name}, refname.Branch(name))
		}
		if !governs(pattern) || slices.ContainsFunc(earlier, governs) {
			continue
		}
		for _, d := range r.diagnoseBranch(ctx, forge.PlannedBranch{Name: name, Observe: pattern.Observe, Gated: pattern.Gated}) {
			ofPattern := d
			ofPattern.Check = strings.TrimSuffix(d.Check, name) + pattern.Name
			if !d.OK && !slices.Contains(said, ofPattern) {
				found = append(found, d)
			}
		}
	}
	return found
}

func (r *repo) diagnoseBranch(ctx context.Context, branch forge.PlannedBranch) []forge.Diagnosis {
	sets, err := r.rulesetsOn(ctx, standIn(branch.Name))
	if err != nil {
		return []forge.Diagnosis{unreadable("rulesets on "+branch.Name, err)}
	}
	found := []forge.Diagnosis{diagnoseFence(branch, sets)}
	var classic []rule
	if !isPattern(branch.Name) {
		if classic, err = r.classicRules(ctx, branch.Name); err != nil {
			found = append(found, diagnoseUnread("protection of "+branch.Name, err))
		}
	}
	if branch.Observe {
		return found
	}
	pushing := slices.Concat(diagnoseClassic(branch.Name, classic, r.forge.cfg.AppID),
		diagnosePush("push to "+branch.Name, landingOn(standIn(branch.Name)), sets))
	if len(pushing) == 0 && err == nil {
		pushing = append(pushing, good("push to "+branch.Name, "no rule refuses a landing"))
	}
	found = slices.Concat(found, pushing, diagnoseDropped(branch, sets, classic))
	if branch.Candidate == "" {
		return found
	}
	check := "candidates for " + branch.Name
	if sets, err = r.rulesetsOn(ctx, standIn(branch.Candidate)); err != nil {
		return append(found, unreadable(check, err))
	}
	return append(found, diagnoseCandidates(check, candidateAt(standIn(branch.Candidate)), sets)...)
}

// standIn makes up a name for a pattern. GitHub tells the rules for any name.
func standIn(branch string) string { return strings.ReplaceAll(branch, "*", "x") }

func diagnoseUnread(check string, err error) forge.Diagnosis {
	switch {
	case errors.Is(err, errHiddenProtection):
		return bad(check, "landbot cannot read how many approvals its classic protection asks for, so nothing lands",
			"Give the App the permission Administration (read), or move the protection to a ruleset.")
	case errors.Is(err, forge.ErrNotFound):
		return bad(check, "there is no such branch",
			"Push it, as a member of the break-glass team if landbot's rulesets cover it; or correct branches in the config.")
	}
	return unreadable(check, err)
}

// binding is a ruleset's rules on one branch, and whether the App is held to them.
type binding struct {
	Name      string `json:"name"`
	Source    string `json:"source"`                  // the repository or organisation that has it
	CanBypass string `json:"current_user_can_bypass"` // empty if the server does not say
	rules     []rule
}

func (b binding) bypassed() bool { return b.CanBypass == "always" || b.CanBypass == "exempt" }

func (b binding) has(kind string) bool {
	return slices.ContainsFunc(b.rules, func(r rule) bool { return r.Type == kind })
}

func (b binding) String() string { return fmt.Sprintf("the ruleset %q of %s", b.Name, b.Source) }

func (r *repo) rulesetsOn(ctx context.Context, branch string) ([]binding, error) {
	rules, err := r.rulesetRules(ctx, branch)
	if err != nil {
		return nil, err
	}
	var sets []binding
	for _, first := range distinct(slices.Clone(rules), func(r rule) int64 { return r.Ruleset }) {
		set, err := get(ctx, r.client, fmt.Sprintf("%s/rulesets/%d", r.path, first.Ruleset), func(b binding) binding { return b })
		if err != nil {
			return nil, err
		}
		set.rules = slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return r.Ruleset != first.Ruleset })
		sets = append(sets, set)
	}
	return sets, nil
}
