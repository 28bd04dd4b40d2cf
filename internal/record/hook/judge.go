package hook

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/record"
)

// judge holds what is known about one push.
type judge struct {
	settings Settings
	refs     map[string]git.RefEntry // before the push
	repo     *git.Repo
	objects  *git.Lookup

	refusals []refusal
	tips     []object.ID // of the protected branches, before the push and as it may leave them
	created  []creation
}

// creation is a new protected ref that must start on a protected branch's first-parent chain.
type creation struct {
	commit    object.ID
	otherwise refusal
}

func (j *judge) push(ctx context.Context, updates []update) ([]refusal, error) {
	aliases := map[string][]string{}
	empty := true
	for name, ref := range j.refs {
		if ref.Symref != "" {
			aliases[ref.Symref] = append(aliases[ref.Symref], name)
		}
		if ref.ID != "" && j.settings.protectsBranch(name) {
			j.tips = append(j.tips, ref.ID)
		}
		empty = empty && ref.ID == ""
	}
	for _, u := range updates {
		// A push to any name of a ref moves them all.
		target := cmp.Or(j.refs[u.ref].Symref, u.ref)
		if err := j.update(u, append([]string{target}, aliases[target]...), empty); err != nil {
			return nil, err
		}
	}
	var commits []object.ID
	for _, c := range j.created {
		commits = append(commits, c.commit)
	}
	off, err := j.repo.OffFirstParents(ctx, j.tips, commits)
	for _, c := range j.created {
		if off[c.commit] {
			j.refuse(c.otherwise)
		}
	}
	return j.refusals, err
}

func (j *judge) refuse(r refusal) { j.refusals = append(j.refusals, r) }

func (j *judge) update(u update, names []string, emptyRepo bool) error {
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "refs/replace/") }) && !u.next.IsZero() {
		j.refuse(replaceRef(u.ref))
		return nil
	}
	if i := slices.IndexFunc(names, j.settings.protectsTag); i >= 0 {
		if err := j.tag(u, names[i]); err != nil {
			return err
		}
	}
	branches := slices.DeleteFunc(names, func(name string) bool { return !j.settings.protectsBranch(name) })
	switch {
	case len(branches) == 0:
		return nil
	case u.next.IsZero():
		j.refuse(deleted(branches[0]))
		return nil
	case u.creates():
		return j.createBranch(u, branches, emptyRepo)
	}
	return j.advanceBranch(u, branches)
}

func (j *judge) tag(u update, ref string) error {
	if !u.creates() || u.next.IsZero() {
		j.refuse(tagChanged(ref))
		return nil
	}
	commit, err := j.objects.Peel(u.next)
	j.created = append(j.created, creation{commit, strayTag(ref, commit)})
	return err
}

func (j *judge) createBranch(u update, branches []string, emptyRepo bool) error {
	raw, err := j.objects.Commit(u.next)
	if err != nil {
		return err
	}
	r, invalid := j.trust().Verify(raw)
	if emptyRepo && raw != nil || invalid == nil && r.Kind == record.Override && slices.Contains(branches, r.Branch) {
		j.accept(u)
	} else {
		j.created = append(j.created, creation{u.next, strayBranch(branches[0], u.next)})
	}
	return nil
}

func (j *judge) advanceBranch(u update, branches []string) error {
	walked, err := j.walk(u)
	if err != nil {
		return err
	}
	if walked.end == atRoot {
		j.refuse(notContinued(branches[0], u))
		return nil
	}
	before := len(j.refusals)
	for i, result := range j.trust().VerifyAll(walked.raws) {
		if result.Err == nil && !slices.Contains(branches, result.Record.Branch) {
			result.Err = result.Record.CheckBranch(branches[0])
		}
		if result.Err != nil {
			j.refuse(invalidCommit(branches[0], walked.ids[i], result.Err))
		}
	}
	if walked.end == atOldTip && len(j.refusals) == before {
		j.accept(u)
	}
	return nil
}

// accept lets the rest of the push build on a branch's new tip. The old tip is the pusher's claim:
// if it is false, git will fail this update alone, so nothing may rest on it.
func (j *judge) accept(u update) {
	if current := j.refs[u.ref].ID; current == u.old || current == "" && u.creates() {
		j.tips = append(j.tips, u.next)
	}
}

// trust leaves out the branch, which may have several names.
func (j *judge) trust() record.Trust {
	return record.Trust{Repo: j.settings.Repo, Keys: j.settings.Keys, OverrideKeys: j.settings.OverrideKeys}
}
