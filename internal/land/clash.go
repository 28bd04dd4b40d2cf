package land

import (
	"context"
	"fmt"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/merging"
	"landbot/internal/land/merging/clash"
)

// maxLandedSince is how far back the commit is sought on which an epic failed the gate.
const maxLandedSince = 200

type clashesKey struct {
	onto, sha object.ID
	paths     string
}

// clashesOf says where some paths of a merge onto the end of a chain conflict, and with whose work.
func (l *Lander) clashesOf(ctx context.Context, onto *chain, sha object.ID, result merging.Result, paths []string) (map[string]checks.Clash, error) {
	search := clash.Search{Repo: l.Mirror.Git(), Onto: onto.end().Commit, Worker: sha, Waiting: onto.epics()}
	return l.clashes.get(clashesKey{search.Onto, sha, fmt.Sprintf("%q", paths)}, func() (map[string]checks.Clash, error) {
		return search.Conflicts(ctx, result, paths)
	})
}

// blame words the refusal of a merge that failed the gate on the tree base. It gives findings also with an error.
func (l *Lander) blame(ctx context.Context, built *chain, key string, base object.ID, run checks.GateRun) ([]checks.Finding, error) {
	all := slices.Concat(built.suspects, built.merges, built.aside)
	at := slices.IndexFunc(all, func(m merge) bool { return m.request.Key == key })
	if at < 0 {
		return []checks.Finding{checks.GateFailed(l.Branch, run)}, nil
	}
	facts, lacked, err := l.asTested(ctx, built.main.Commit, base, all[at].judgement)
	return checks.GateClashed(facts, run, lacked), err
}

// asTested gives an epic's facts on the main that it failed on. Whatever has landed since, such as
// its alibi, had no part in the failure.
func (l *Lander) asTested(ctx context.Context, main, base object.ID, judged judgement) (facts checks.Facts, lacked checks.Lacked, err error) {
	facts = judged.facts
	search := clash.Search{Repo: l.Mirror.Git(), Worker: facts.SHA}
	if search.Onto, err = l.commitOf(ctx, main, base); err != nil {
		return facts, lacked, err
	}
	result, err := l.mergeTrees(ctx, search.Onto, facts.SHA)
	if err != nil {
		return facts, lacked, err
	}
	facts.Merge.Resolved = result.Resolved
	if len(result.Resolved) > 0 {
		if facts.Merge.Clashes, err = search.Conflicts(ctx, result, result.Resolved); err != nil {
			return facts, lacked, err
		}
	}
	if run, ran := checks.BelievedRun(facts); ran {
		search.Worker = run.Content.Head
	}
	lacked, err = search.Lacked(ctx)
	return facts, lacked, err
}

// commitOf finds the newest first-parent commit with a tree, and falls back on the tip.
func (l *Lander) commitOf(ctx context.Context, tip, tree object.ID) (object.ID, error) {
	var commits []object.Commit
	err := l.Mirror.Git().WithReader(ctx, func(reader *git.Reader) (err error) {
		commits, err = reader.FirstParents(tip, maxLandedSince)
		return err
	})
	at := slices.IndexFunc(commits, func(commit object.Commit) bool { return commit.Tree == tree })
	if at <= 0 {
		return tip, err
	}
	return commits[at-1].Parents[0], err
}
