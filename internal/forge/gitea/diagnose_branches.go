package gitea

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
)

const (
	coversCandidates = "covers the gate's branches under " + ownFolder + "/, and a protected branch can never be deleted"
	freeCandidates   = "Under Settings > Branches, delete that rule or narrow its pattern."
)

// branchDoctor examines the governed branches of one repository.
type branchDoctor struct {
	*repo
	self     string
	settings *sdk.Repository
	plan     forge.Plan
	rules    rules
	admin    bool // the rules could be read
	branches func() ([]*sdk.Branch, error)
}

func (r *repo) diagnoseBranches(ctx context.Context, plan forge.Plan, settings *sdk.Repository, self string) []forge.Diagnosis {
	all, err := r.readRules(ctx)
	if err != nil && !refused(err) {
		return []forge.Diagnosis{unanswered("branch protection", err)}
	}
	d := branchDoctor{repo: r, self: self, settings: settings, plan: plan, rules: all, admin: err == nil,
		branches: sync.OnceValues(func() ([]*sdk.Branch, error) { return r.listBranches(ctx) })}
	var found []forge.Diagnosis
	for _, planned := range plan.Branches {
		if strings.Contains(planned.Name, "*") {
			found = append(found, d.pattern(planned)...)
		} else {
			found = append(found, d.named(ctx, planned))
		}
	}
	if slices.ContainsFunc(plan.Branches, func(b forge.PlannedBranch) bool { return b.Candidate != "" }) {
		found = append(found, d.candidates())
	}
	return found
}

func (d branchDoctor) named(ctx context.Context, planned forge.PlannedBranch) forge.Diagnosis {
	const check = "branch"
	branch, _, err := d.api(ctx).GetRepoBranch(d.owner, d.name, planned.Name)
	switch {
	case err != nil && d.settings.Empty:
		return failed(check, planned.Name+" does not exist: the repository is empty", "Push the branch.")
	// The server redirects a branch's former name, which git does not.
	case errors.Is(err, forge.ErrNotFound), err == nil && branch.Name != planned.Name:
		return failed(check, planned.Name+" does not exist; the default branch is "+d.settings.DefaultBranch,
			"If it was renamed, correct branches in the config. Otherwise push it.")
	case err != nil:
		return unanswered(check, err)
	}
	return d.protection(branch, planned)
}

func (d branchDoctor) pattern(planned forge.PlannedBranch) []forge.Diagnosis {
	const check = "branch"
	branches, err := d.branches()
	if err != nil {
		return []forge.Diagnosis{unanswered(check, err)}
	}
	var found []forge.Diagnosis
	matched := false
	for _, branch := range branches {
		_, matches := governing(forge.Plan{Branches: []forge.PlannedBranch{planned}}, branch.Name)
		matched = matched || matches
		if first, _ := governing(d.plan, branch.Name); first == planned {
			found = append(found, d.protection(branch, planned))
		}
	}
	if !matched {
		return []forge.Diagnosis{{Check: check, Unknown: true, Detail: "no branch matches " + planned.Name, Fix: "Push the branch, or correct branches in the config."}}
	}
	return found
}

func (d branchDoctor) protection(branch *sdk.Branch, planned forge.PlannedBranch) forge.Diagnosis {
	const check = "branch protection"
	// Only a warning: landings work, and the hook, which the API does not show, may be guarding it.
	open := func(detail string) forge.Diagnosis {
		return forge.Diagnosis{Check: check, Warning: true, Detail: detail + ", so only landbot's hook, if installed, keeps writers from going round landbot", Fix: runSetup}
	}
	at := d.rules.applying(branch.Name)
	switch {
	case planned.Observe:
		return passed(check, "landbot only observes "+branch.Name+", and need not push")
	case !branch.UserCanPush:
		return failed(check, d.self+" may not push to "+branch.Name, runSetup)
	case !branch.UserCanMerge:
		return failed(check, d.self+" may not mark pull requests into "+branch.Name+" as merged", runSetup)
	case !branch.Protected:
		return open(branch.Name + " has no protection rule")
	case at < 0:
		return passed(check, branch.Name+" is protected, and "+d.self+" may push and merge; `landbot setup` says who else may")
	case !d.rules[at].limitsPushes() || !d.rules[at].EnableMergeWhitelist:
		return open("the rule for " + branch.Name + " lacks a push or a merge allow-list")
	}
	remarks := d.rules[at].remarks(d.self, planned.Overrides)
	return passed(check, strings.Join(append([]string{d.self + " may push and merge to " + branch.Name}, remarks...), "; "))
}

// candidates looks for a rule over the gate's branches. Without an admin's rights, one shows only
// on the branches that it has already kept from being deleted.
func (d branchDoctor) candidates() forge.Diagnosis {
	const check = "candidate branches"
	if covering := d.rules.overCandidates(d.plan); covering != "" {
		return failed(check, "the rule "+covering+" "+coversCandidates, freeCandidates)
	}
	if d.admin {
		return passed(check, "no rule covers them")
	}
	branches, err := d.branches()
	if err != nil {
		return unanswered(check, err)
	}
	for _, branch := range branches {
		if branch.Protected && strings.HasPrefix(branch.Name, ownFolder+"/") {
			return failed(check, "the rule that protects "+branch.Name+" "+coversCandidates, freeCandidates)
		}
	}
	return forge.Diagnosis{Check: check, Unknown: true, Detail: "only an admin of the repository can see whether a rule covers them",
		Fix: "Run `landbot setup` with an admin's token, which reports such a rule."}
}

func (r *repo) listBranches(ctx context.Context) ([]*sdk.Branch, error) {
	var serial int64 // branches have no id
	return collect(func(at sdk.ListOptions) (page[sdk.Branch], error) {
		return counted(r.api(ctx).ListRepoBranches(r.owner, r.name, sdk.ListRepoBranchesOptions{ListOptions: at}))
	}, func(branch *sdk.Branch) (int64, *sdk.Branch) {
		serial++
		return serial, branch
	})
}
