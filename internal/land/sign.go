package land

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// sign writes each merge again, with the same tree and second parent, under a signed record.
func (l *Lander) sign(ctx context.Context, chain *chain, merges []merge, run gate.Run) (signed []object.ID, tip object.ID, err error) {
	tip = chain.main.Commit
	tested := record.Tested{By: "gate", Candidate: run.Candidate}
	if run.Waived {
		tested = record.Tested{By: "none"}
	}
	chained := map[object.ID]protocol.EpicID{}
	for i, merge := range merges {
		if merge.request.Recall != nil {
			tip, err = l.signRecall(ctx, merge, tested, tip)
		} else {
			tip, err = l.signMerge(ctx, merge, tested, place{chain.main.Commit, i, tip}, chained)
		}
		if err != nil {
			return nil, "", err
		}
		chained[merge.request.SHA] = merge.request.Epic
		signed = append(signed, tip)
	}
	if run.Tested == run.Tree {
		return signed, tip, nil
	}
	rebuilt, err := l.Gate.Rebuilt(ctx, run, merges[len(merges)-1].tip.Tree)
	if err == nil {
		entry := record.Record{Kind: record.Regenerate, Tested: tested}
		tip, err = l.commit(ctx, entry, "Regenerate generated files", rebuilt, tip)
	}
	return signed, tip, err
}

// place is where a merge is signed: onto the commit that so many merges before it have made of main.
type place struct {
	main   object.ID
	before int
	onto   object.ID
}

func (l *Lander) signMerge(ctx context.Context, merge merge, tested record.Tested, at place, chained map[object.ID]protocol.EpicID) (object.ID, error) {
	entry, err := l.recordOf(ctx, merge, tested, at)
	if err != nil {
		return "", err
	}
	entry.After = l.precedents(merge, chained)
	return l.commit(ctx, entry, subject(merge.request), merge.tip.Tree, at.onto, merge.request.SHA)
}

func (l *Lander) recordOf(ctx context.Context, merge merge, tested record.Tested, at place) (record.Record, error) {
	request := merge.request
	entry := record.Record{
		Kind: record.Epic, Epic: string(request.Epic), Ready: request.SHA, Pull: request.Pull.URL, By: request.By,
		Tested: tested, Proof: merge.proof, Approval: request.Approval, Brief: merge.brief, Restores: merge.merged.restores,
		Resolved: merge.facts.Merge.Resolved, Cleared: checks.Cleared(merge.facts),
	}
	if request.Stored {
		entry.Request = request.Key
	}
	run, ran := checks.BelievedRun(merge.facts)
	if ran {
		entry.Run = record.Run{ID: run.ID, Head: run.Content.Head}
	}
	if merge.ignored {
		entry.Tested = record.Tested{By: "ignored"}
	}
	if merge.ignored || tested.Candidate != "" || !ran && len(merge.facts.CI) == 0 {
		return entry, nil
	}
	behind, err := l.behind(ctx, at.main, merge.judgement)
	entry.Tested = record.Tested{By: "run", Behind: behind + at.before}
	return entry, err
}

// behind counts main's first-parent commits that a sha lacks. That depends on its roots alone.
func (l *Lander) behind(ctx context.Context, main object.ID, judged judgement) (int, error) {
	sha, roots := judged.facts.SHA, judged.merged.roots
	if slices.Contains(roots, main) {
		return 0, nil
	}
	if len(roots) == 0 {
		roots = []object.ID{sha}
	}
	return l.behinds.get(fmt.Sprint(main, roots), func() (int, error) { return l.Mirror.Git().Behind(ctx, sha, main) })
}

func subject(request Request) string {
	subject := "Merge " + string(request.Epic)
	title := request.Pull.Title
	if id, rest, found := strings.Cut(title, ":"); found && request.Epic.Is(protocol.EpicID(id)) {
		title = rest
	}
	title = strings.TrimSpace(title)
	if title != "" {
		subject += ": " + title
	}
	if request.Pull.Number != 0 {
		subject += fmt.Sprintf(" (#%d)", request.Pull.Number)
	}
	return subject
}

// commit stores a signed commit with a record for this repository and branch.
func (l *Lander) commit(ctx context.Context, entry record.Record, subject string, tree object.ID, parents ...object.ID) (object.ID, error) {
	entry.Repo, entry.Branch, entry.Policy = l.Repo, mirror.Heads+l.Branch, l.Policy.Digest
	raw, err := record.Sign(object.Commit{Tree: tree, Parents: parents, Time: l.Now(), Message: entry.Message(subject)}, l.Signer)
	if err != nil {
		return "", err
	}
	return l.Mirror.Git().WriteCommit(ctx, raw)
}
