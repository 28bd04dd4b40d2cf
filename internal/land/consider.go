package land

import (
	"context"
	"errors"
	"maps"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/land/terms"
	"landbot/internal/life"
)

// consider gives one request its outcome at the end of a chain, and the merge that it would make.
func (l *Lander) consider(ctx context.Context, onto *chain, request Request, known bool, heads map[object.ID]int) (life.Outcome, merge, error) {
	if request.Unknown != nil {
		return life.Outcome{}, merge{}, request.Unknown
	}
	if request.Recall != nil {
		return l.considerRecall(ctx, onto, request)
	}
	judged, err := l.judgeWhole(ctx, onto, request, known, heads)
	if errors.Is(err, errContained) {
		return l.contained(ctx, onto, request)
	}
	if err != nil {
		return life.Outcome{}, merge{}, err
	}
	if judged.lagging && request.Patient {
		return life.Outcome{Lagging: true}, merge{}, nil
	}
	judged.behindOthers = len(judged.facts.Head.Stacked) > 0 || len(judged.facts.After.Awaited()) > 0
	if checks.VerdictOf(judged.findings) == checks.Refused && len(onto.merges) > 0 {
		alone, err := l.judgeWhole(ctx, &chain{main: onto.main}, request, known, withChain(heads, onto))
		if err != nil {
			return life.Outcome{}, merge{}, err
		}
		var excused bool
		judged.findings, excused = checks.ExcusePredecessors(judged.findings, alone.findings)
		judged.behindOthers = judged.behindOthers || excused
	}
	outcome := life.Outcome{
		Verdict: checks.VerdictOf(judged.findings), Findings: judged.findings,
		Head: judged.facts.Head.Live, Handoff: judged.facts.Work.Handoff.Content,
	}
	made := merge{request: request, judgement: judged, tip: gate.Tip{Key: request.Key, Commit: judged.merged.commit, Tree: judged.merged.tree}}
	if outcome.Verdict != checks.Pass {
		return outcome, made, nil
	}
	made.tests, err = l.testsOf(ctx, onto.end().Tree, request, judged)
	made.tip.Asks = made.tests.asks
	if err == nil && !made.tests.needsRuns() && (len(onto.merges) == 0 || onto.end().Waived) {
		made.tip.Waived, err = l.waives(ctx, onto, judged)
	}
	return outcome, made, err
}

// withChain counts the chain's own shas as unlanded heads, so that work which is built on one of
// them is not charged with its changes.
func withChain(heads map[object.ID]int, onto *chain) map[object.ID]int {
	all := map[object.ID]int{}
	maps.Copy(all, heads)
	for _, merge := range onto.merges {
		all[merge.request.SHA] = merge.request.Pull.Number
	}
	return all
}

// contained answers a request whose sha the chain already holds.
func (l *Lander) contained(ctx context.Context, onto *chain, request Request) (life.Outcome, merge, error) {
	repo := l.Mirror.Git()
	if onMain, err := repo.IsAncestor(ctx, request.SHA, onto.main.Commit); err != nil || !onMain {
		findings, _ := checks.ExcusePredecessors([]checks.Finding{checks.NothingToLand(l.Branch)}, nil)
		return life.Outcome{Verdict: checks.Waiting, Findings: findings}, merge{judgement: judgement{behindOthers: true}}, err
	}
	outcome := life.Outcome{Verdict: checks.AlreadyLanded, Head: request.SHA}
	for _, landing := range l.ledger.Of(request.Epic) {
		if landing.Ready == request.SHA {
			outcome.Merge, outcome.Proof, outcome.Resolved = landing.Merge, landing.Proof, landing.Resolved
		}
	}
	var err error
	if outcome.Merge == "" {
		outcome.Merge, err = repo.Arrival(ctx, request.SHA, onto.main.Commit)
	}
	return outcome, merge{}, err
}

// waives reports whether a merge needs no test, as where there is no gate.
func (l *Lander) waives(ctx context.Context, onto *chain, judged judgement) (bool, error) {
	if l.Policy.Gate == nil || !l.Policy.Gate.WhenStale {
		return l.Policy.Gate == nil, nil
	}
	behind, err := l.Mirror.Git().Behind(ctx, judged.facts.SHA, onto.end().Commit)
	return terms.Fresh(judged.facts, behind, judged.merged.resolved || judged.merged.restores != ""), err
}
