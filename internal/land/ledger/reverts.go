package ledger

import (
	"context"
	"regexp"
	"slices"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/life"
)

const revertText = "This reverts commit "

var revertsCommit = regexp.MustCompile(`(?m)^` + revertText + `([0-9a-f]{7,64})`)

// Reverted lists the commits that a message by `git revert` says it undoes. With --reference, git abbreviates them.
func Reverted(message string) []object.ID {
	var ids []object.ID
	for _, match := range revertsCommit.FindAllStringSubmatch(message, -1) {
		ids = append(ids, object.ID(match[1]))
	}
	return ids
}

// withGitReverts adds the turns that people make with `git revert`, and puts all in the branch's
// order. Anyone can write that sentence, and undo its commit in the next, so it only says where to
// look: at the first-parent commits that brought the revert and its target.
func withGitReverts(ctx context.Context, repo *git.Repo, since, tip object.ID, turns []turn) ([]turn, error) {
	var said []turn
	err := repo.Log(ctx, git.Search{Tip: tip, Since: since, Text: revertText}, func(id object.ID, commit object.Commit) {
		for _, target := range Reverted(commit.Message) {
			said = append(said, turn{target: target, revert: life.Revert{Commit: id}})
		}
	})
	if err != nil || len(said) == 0 {
		return turns, err
	}
	arrivals, err := repo.Arrivals(ctx, since, tip)
	if err != nil {
		return nil, err
	}
	for _, t := range said {
		t.commit = arrivals[t.revert.Commit].Commit
		if t.target, err = arrivalOf(ctx, repo, arrivals, t.target, tip); err != nil {
			return nil, err
		}
		// Nothing undoes what arrives with it, or after it.
		if t.target == "" || arrivals[t.target].Place >= arrivals[t.commit].Place {
			continue
		}
		commit, err := repo.ReadCommit(ctx, t.commit)
		if err != nil {
			return nil, err
		}
		t.time = commit.Time
		turns = append(turns, t)
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return arrivals[a.commit].Place - arrivals[b.commit].Place })
	return turns, nil
}

// arrivalOf is the first-parent commit that brought a commit in, or empty if the branch lacks it.
func arrivalOf(ctx context.Context, repo *git.Repo, arrivals map[object.ID]git.Arrival, commit, tip object.ID) (object.ID, error) {
	if len(commit) != len(tip) {
		var err error
		if commit, err = repo.CommitNamed(ctx, string(commit)); err != nil || commit == "" {
			return "", err
		}
	}
	if arrival, recent := arrivals[commit]; recent {
		return arrival.Commit, nil
	}
	lacking, err := repo.Lacks(ctx, tip, []object.ID{commit})
	if err != nil || lacking[commit] {
		return "", err
	}
	return repo.Arrival(ctx, commit, tip)
}
