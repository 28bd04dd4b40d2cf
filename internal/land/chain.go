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

// chain is main and, on top of it, an unsigned merge for each claim that passes.
type chain struct {
	main  gate.Tip
	links []link
	// provisional holds the keys whose outcome would change if part of the chain landed.
	provisional []string
	// shaken is set when a queued claim could not be checked. Planning without it would throw
	// away valid runs, so the pass ends and tries again.
	shaken bool
}

type link struct {
	claim Claim
	judgement
	tip gate.Tip
}

func (c *chain) end() gate.Tip {
	if len(c.links) == 0 {
		return c.main
	}
	return c.links[len(c.links)-1].tip
}

func (c *chain) tips() []gate.Tip {
	tips := []gate.Tip{c.main}
	for _, link := range c.links {
		tips = append(tips, link.tip)
	}
	return tips
}

func (c *chain) holds(epic protocol.EpicID) bool {
	return slices.ContainsFunc(c.links, func(l link) bool { return l.claim.Epic.Is(epic) })
}

// build judges each claim against the merge before it, and chains those that pass.
func (l *Lander) build(ctx context.Context, main gate.Tip, batch Batch, result *Result) (*chain, error) {
	built, bare := &chain{main: main}, &chain{main: main}
	known, err := l.commits(ctx, batch.Claims)
	if err != nil {
		return nil, err
	}
	room, position := l.room(batch), 0
	for _, claim := range batch.Claims {
		onto := built
		if len(built.links) >= room {
			// Beyond the window a claim is judged once, against main, and then only keeps its place.
			onto = bare
			if claim.Queued && !claim.Pull.Closed {
				position++
				continue
			}
		}
		outcome, passed, err := l.consider(ctx, onto, claim, known[claim.SHA], batch.Heads)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			outcome = life.Outcome{Err: err}
			built.shaken = built.shaken || l.Gate != nil && claim.Queued && claim.Failures < Tries
		case outcome.Verdict == checks.Pass:
			position++
			outcome.Position = position
			built.provisional = append(built.provisional, claim.Key)
			if onto == built {
				built.links = append(built.links, passed)
			}
		case outcome.Verdict == checks.Waiting && passed.behindOthers:
			built.provisional = append(built.provisional, claim.Key)
		}
		result.Outcomes[claim.Key] = outcome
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

// commits says which of the claimed shas are commits that the mirror has.
func (l *Lander) commits(ctx context.Context, claims []Claim) (map[object.ID]bool, error) {
	var shas []object.ID
	for _, claim := range claims {
		// In a SHA-256 repository git would take 40 digits for an abbreviation.
		if len(claim.SHA) == len(l.Mirror.Tip(l.Branch)) {
			shas = append(shas, claim.SHA)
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

// consider gives one claim its outcome at the end of a chain, and the link that it would make.
func (l *Lander) consider(ctx context.Context, onto *chain, claim Claim, known bool, heads map[object.ID]int) (life.Outcome, link, error) {
	judged, err := l.judge(ctx, onto, claim, known, heads)
	if errors.Is(err, errContained) {
		return l.contained(ctx, onto, claim)
	}
	if err != nil {
		return life.Outcome{}, link{}, err
	}
	if judged.lagging && claim.Patient {
		return life.Outcome{Lagging: true}, link{}, nil
	}
	judged.behindOthers = len(judged.facts.Head.Stacked) > 0
	if checks.VerdictOf(judged.findings) == checks.Refused && len(onto.links) > 0 {
		alone, err := l.judge(ctx, &chain{main: onto.main}, claim, known, withChain(heads, onto))
		if err != nil {
			return life.Outcome{}, link{}, err
		}
		var excused bool
		judged.findings, excused = checks.ExcusePredecessors(judged.findings, alone.findings)
		judged.behindOthers = judged.behindOthers || excused
	}
	outcome := life.Outcome{
		Verdict: checks.VerdictOf(judged.findings), Findings: judged.findings,
		Head: judged.facts.Head.Live, Handoff: judged.facts.Work.Handoff.Content,
	}
	made := link{claim: claim, judgement: judged, tip: gate.Tip{Commit: judged.merge.commit, Tree: judged.merge.tree}}
	if outcome.Verdict == checks.Pass && (len(onto.links) == 0 || onto.end().Waived) {
		made.tip.Waived, err = l.waives(ctx, onto, judged)
	}
	return outcome, made, err
}

// withChain counts the chain's own shas as unlanded heads, so that work which is built on one of
// them is not charged with its changes.
func withChain(heads map[object.ID]int, onto *chain) map[object.ID]int {
	all := map[object.ID]int{}
	maps.Copy(all, heads)
	for _, link := range onto.links {
		all[link.claim.SHA] = link.claim.Pull.Number
	}
	return all
}

// contained answers a claim whose sha the chain already holds.
func (l *Lander) contained(ctx context.Context, onto *chain, claim Claim) (life.Outcome, link, error) {
	repo := l.Mirror.Git()
	if onMain, err := repo.IsAncestor(ctx, claim.SHA, onto.main.Commit); err != nil || !onMain {
		findings, _ := checks.ExcusePredecessors([]checks.Finding{checks.NothingToLand(l.Branch)}, nil)
		return life.Outcome{Verdict: checks.Waiting, Findings: findings}, link{judgement: judgement{behindOthers: true}}, err
	}
	outcome := life.Outcome{Verdict: checks.AlreadyLanded, Head: claim.SHA}
	for _, landing := range l.ledger.Of(claim.Epic) {
		if landing.Ready == claim.SHA {
			outcome.Merge = landing.Merge
		}
	}
	var err error
	if outcome.Merge == "" {
		outcome.Merge, err = repo.Arrival(ctx, claim.SHA, onto.main.Commit)
	}
	return outcome, link{}, err
}

// waives reports whether a merge needs no test: there is no gate, or under `when: stale` the
// work was checked on nearly this very base, and git merged it unaided.
func (l *Lander) waives(ctx context.Context, onto *chain, judged judgement) (bool, error) {
	if l.Policy.Gate == nil {
		return true, nil
	}
	facts, plain := judged.facts, !judged.merge.resolved && judged.merge.restores == ""
	_, ran := checks.BelievedRun(facts)
	vouched := ran || len(facts.CI) > 0 // the claim passed, so its required checks are green
	if !l.Policy.Gate.WhenStale || !vouched || !plain || len(checks.Fenced(facts)) > 0 {
		return false, nil
	}
	behind, err := l.Mirror.Git().Behind(ctx, facts.SHA, onto.end().Commit)
	return behind <= 1, err
}
