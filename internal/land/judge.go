package land

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/land/terms"
	"landbot/internal/life"
)

// errContained means that the chain already holds the sha, and has not lost its work.
var errContained = errors.New("the sha is already merged")

// judgement is a request's facts and findings at one place in a chain.
type judgement struct {
	facts        checks.Facts
	findings     []checks.Finding
	merged       merged
	onto         object.ID // the commit that it is merged onto
	brief        string    // the key of the newest brief or grant in force
	lagging      bool      // the forge may simply not show the push yet
	behindOthers bool      // it waits for another epic to land
}

// judge gathers every fact about a request at the end of a chain, then runs the checks.
func (l *Lander) judge(ctx context.Context, onto *chain, request Request, known bool, heads map[object.ID]int) (judgement, error) {
	if request.Pull.Merged && l.awaitsFix(request.Epic) {
		request.Pull.Closed = false // no forge reopens a merged pull request
	}
	j := judgement{onto: onto.end().Commit, lagging: !known && !request.Pull.Closed, facts: checks.Facts{
		Epic: request.Epic, SHA: request.SHA, Base: l.Branch, Approved: request.Approval != nil,
		Pull: checks.Pull{Closed: request.Pull.Closed, Draft: request.Pull.Draft, Base: request.Pull.Base, Fork: request.Pull.Fork},
		Head: checks.HeadFacts{Known: known}, After: onto.ahead(request.Needs),
	}}
	if known {
		if err := l.gather(ctx, onto, request, heads, &j); err != nil {
			return judgement{}, err
		}
	}
	j.findings = checks.Judge(j.facts)
	return j, nil
}

func (l *Lander) gather(ctx context.Context, onto *chain, request Request, heads map[object.ID]int, j *judgement) (err error) {
	f := &j.facts
	if j.merged, err = l.mergeOnto(ctx, onto, request); err != nil {
		return err
	}
	f.Merge = j.merged.facts
	stacked := stackedOn(j.merged.brought, heads, request)
	for _, head := range stacked {
		f.Head.Stacked = append(f.Head.Stacked, heads[head])
	}
	stacked = append(stacked, awaitedHeads(f.After)...)
	f.Policy.Guards = checks.Guards(l.Policy.Guards)
	if f.Work, f.Guarded, err = l.inspect(ctx, f.Guarding(), onto, request, j.merged, stacked); err != nil {
		return err
	}
	asked, err := terms.Of(l.Policy, terms.FirstRule(request.Rules, request.Epic, f.Work.Handoff.Content), life.Assign(request.Briefs, l.ledger.Of(request.Epic)))
	if err != nil {
		return err
	}
	f.Policy, j.brief = asked.Policy, asked.Brief
	f.Pull.Branch = cmp.Or(request.Pull.Branch, asked.Policy.BriefBranch)
	if f.Pull.Branch == "" && f.Work.Handoff.Content != nil {
		f.Pull.Branch = f.Work.Handoff.Content.Branch
	}
	if err := l.liveHead(ctx, onto, request, j); err != nil {
		return err
	}
	return l.askForge(ctx, request, j)
}

// stackedOn lists the unlanded heads of other pull requests among the commits that a request
// brings. Two pull requests at one sha do not count: each would wait for the other.
func stackedOn(brought git.Graph, heads map[object.ID]int, request Request) []object.ID {
	var stacked []object.ID
	for commit := range brought {
		if number, isHead := heads[commit]; isHead && commit != request.SHA && (number == 0 || number != request.Pull.Number) {
			stacked = append(stacked, commit)
		}
	}
	slices.Sort(stacked)
	return stacked
}

// liveHead reads the head from git, which a forge's API lags behind.
func (l *Lander) liveHead(ctx context.Context, onto *chain, request Request, j *judgement) error {
	repo, head := l.Mirror.Git(), &j.facts.Head
	head.Live = l.Mirror.Tip(j.facts.Pull.Branch)
	if request.Pull.Fork {
		head.Live = l.Mirror.Refs()[mirror.PullRef(request.Pull.Number)]
	}
	if head.Live == request.SHA {
		return nil
	}
	if head.Live == "" {
		j.lagging = request.Pull.Fork && !request.Pull.Closed
		return nil
	}
	moved, err := repo.IsAncestor(ctx, request.SHA, head.Live)
	if err != nil {
		return err
	}
	if !moved {
		j.lagging, err = repo.IsAncestor(ctx, head.Live, request.SHA)
		return err
	}
	if j.merged.commit == "" {
		return nil
	}
	other, err := l.mergeTrees(ctx, onto.end().Commit, head.Live)
	head.OnlyMergedBase = len(other.Conflicts) == 0 && other.Tree == j.merged.tree
	return err
}

// askForge adds the checks and reviews that the config and the forge's own rules ask for, and the
// closed pull requests whose work the request holds.
func (l *Lander) askForge(ctx context.Context, request Request, j *judgement) error {
	f, required := &j.facts, gate.Required(l.Policy.RequiredChecks)
	f.Reviews.Required = f.Policy.Approvals
	if l.Forge == nil {
		if len(required) > 0 {
			return errors.New("required_checks need a forge to read them from")
		}
		return nil
	}
	if below := slices.DeleteFunc(slices.Collect(maps.Keys(j.merged.brought)), func(commit object.ID) bool { return commit == request.SHA }); len(below) > 0 {
		var err error
		if f.Head.Closed, err = l.Forge.ClosedAt(ctx, below); err != nil {
			return err
		}
	}
	approvals, protected, err := l.Forge.Protection(ctx, l.Branch)
	if err != nil {
		return err
	}
	if err := l.askIfCurrent(ctx, j); err != nil {
		return err
	}
	required = append(required, protected...)
	if len(required) > 0 {
		if f.CI, err = l.Forge.Checks(ctx, request.SHA, required); err != nil {
			return err
		}
	}
	if request.Pull.Number != 0 {
		f.Reviews, err = l.Forge.Reviews(ctx, request.Pull.Number, request.SHA, f.Policy.Approvers)
	}
	f.Reviews.Required = max(approvals, f.Policy.Approvals)
	return err
}

// askIfCurrent keeps the forge's rule that a branch be up to date. A gate tests the very merge,
// which is all that the rule is for.
func (l *Lander) askIfCurrent(ctx context.Context, j *judgement) (err error) {
	head := &j.facts.Head
	head.MustBeCurrent, err = l.Forge.WantsUpToDate(ctx, l.Branch)
	if err != nil || !head.MustBeCurrent || l.Policy.Gate != nil {
		return err
	}
	current, err := l.Mirror.Git().IsAncestor(ctx, j.onto, j.facts.SHA)
	head.Outdated = !current
	return err
}

// confirm reports whether the merges still pass, by what the forge says now.
func (l *Lander) confirm(ctx context.Context, merges []merge, batch Batch) (bool, error) {
	if batch.Confirm == nil {
		return true, nil
	}
	var requests []Request
	for _, merge := range merges {
		requests = append(requests, merge.request)
	}
	if stands, err := batch.Confirm(ctx, requests); err != nil || !stands {
		return false, err
	}
	for _, merge := range merges {
		if merge.request.Recall != nil {
			continue
		}
		if err := l.askForge(ctx, merge.request, &merge.judgement); err != nil || len(checks.JudgeForge(merge.facts)) > 0 {
			return false, err
		}
	}
	return true, nil
}
