package land

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// chain is main and, on top of it, an unsigned merge for each request that passes.
type chain struct {
	main   gate.Tip
	merges []merge
	// provisional holds the keys whose outcome would change if part of the chain landed.
	provisional []string
	// shaken is set when a queued request could not be checked. Planning without it would throw
	// away valid runs, so the pass ends and tries again.
	shaken bool
}

type merge struct {
	request Request
	judgement
	tip gate.Tip
}

func (c *chain) end() gate.Tip {
	if len(c.merges) == 0 {
		return c.main
	}
	return c.merges[len(c.merges)-1].tip
}

func (c *chain) tips() []gate.Tip {
	tips := []gate.Tip{c.main}
	for _, merge := range c.merges {
		tips = append(tips, merge.tip)
	}
	return tips
}

func (c *chain) holds(epic protocol.EpicID) bool {
	return slices.ContainsFunc(c.merges, func(l merge) bool { return l.request.Epic.Is(epic) })
}

// build judges each request against the merge before it, and chains those that pass.
func (l *Lander) build(ctx context.Context, main gate.Tip, batch Batch, result *Result) (*chain, error) {
	built, bare := &chain{main: main}, &chain{main: main}
	known, err := l.commits(ctx, batch.Requests)
	if err != nil {
		return nil, err
	}
	room, position := l.room(batch), 0
	for _, request := range batch.Requests {
		onto := built
		if len(built.merges) >= room {
			// Beyond the window a request is judged once, against main, and then only keeps its place.
			onto = bare
			if request.Queued && !request.Pull.Closed {
				position++
				continue
			}
		}
		outcome, passed, err := l.consider(ctx, onto, request, known[request.SHA], batch.Heads)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			outcome = life.Outcome{Err: err}
			built.shaken = built.shaken || l.Gate != nil && request.Queued && !request.Overdue
		case outcome.Verdict == checks.Pass:
			position++
			outcome.Position = position
			built.provisional = append(built.provisional, request.Key)
			if onto == built {
				built.merges = append(built.merges, passed)
			}
		case outcome.Verdict == checks.Waiting && passed.behindOthers:
			built.provisional = append(built.provisional, request.Key)
		}
		result.Outcomes[request.Key] = outcome
	}
	return built, nil
}

// room is how many merges the chain may hold.
func (l *Lander) room(batch Batch) int {
	switch {
	case l.Policy.Observe:
		return 0 // nothing will land, so nothing stands behind anything
	case l.alone > 0:
		return 1
	case batch.Limit > 0:
		return batch.Limit
	case l.Gate != nil && l.Policy.Gate != nil:
		return l.Gate.Window()
	}
	return math.MaxInt
}

// commits says which of the requested shas are commits that the mirror has.
func (l *Lander) commits(ctx context.Context, requests []Request) (map[object.ID]bool, error) {
	var shas []object.ID
	for _, request := range requests {
		// In a SHA-256 repository git would take 40 digits for an abbreviation.
		if len(request.SHA) == len(l.Mirror.Tip(l.Branch)) {
			shas = append(shas, request.SHA)
		}
	}
	headers, err := l.Mirror.Git().Headers(ctx, shas...)
	known := map[object.ID]bool{}
	for _, sha := range shas {
		header, present := headers[sha]
		if !present && err == nil && l.Mirror.Seek(ctx, sha) {
			var fetched map[object.ID]git.Header
			fetched, err = l.Mirror.Git().Headers(ctx, sha)
			header = fetched[sha]
		}
		known[sha] = header.Type == "commit"
	}
	return known, err
}

// consider gives one request its outcome at the end of a chain, and the merge that it would make.
func (l *Lander) consider(ctx context.Context, onto *chain, request Request, known bool, heads map[object.ID]int) (life.Outcome, merge, error) {
	judged, err := l.judge(ctx, onto, request, known, heads)
	if errors.Is(err, errContained) {
		return l.contained(ctx, onto, request)
	}
	if err != nil {
		return life.Outcome{}, merge{}, err
	}
	if judged.lagging && request.Patient {
		return life.Outcome{Lagging: true}, merge{}, nil
	}
	judged.behindOthers = len(judged.facts.Head.Stacked) > 0
	if checks.VerdictOf(judged.findings) == checks.Refused && len(onto.merges) > 0 {
		alone, err := l.judge(ctx, &chain{main: onto.main}, request, known, withChain(heads, onto))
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
	made := merge{request: request, judgement: judged, tip: gate.Tip{Commit: judged.merged.commit, Tree: judged.merged.tree}}
	if outcome.Verdict == checks.Pass && (len(onto.merges) == 0 || onto.end().Waived) {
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
			outcome.Merge = landing.Merge
		}
	}
	var err error
	if outcome.Merge == "" {
		outcome.Merge, err = repo.Arrival(ctx, request.SHA, onto.main.Commit)
	}
	return outcome, merge{}, err
}

// waives reports whether a merge needs no test: there is no gate, or under `when: stale` the
// work was checked on nearly this very base, and git merged it unaided.
func (l *Lander) waives(ctx context.Context, onto *chain, judged judgement) (bool, error) {
	if l.Policy.Gate == nil {
		return true, nil
	}
	facts, plain := judged.facts, !judged.merged.resolved && judged.merged.restores == ""
	_, ran := checks.BelievedRun(facts)
	vouched := ran || len(facts.CI) > 0 // the request passed, so its required checks are green
	if !l.Policy.Gate.WhenStale || !vouched || !plain || len(checks.Fenced(facts)) > 0 {
		return false, nil
	}
	behind, err := l.Mirror.Git().Behind(ctx, facts.SHA, onto.end().Commit)
	return behind <= 1, err
}
