package land

import (
	"cmp"
	"context"
	"slices"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
)

// advance lands what may land, or moves the gate on.
func (l *Lander) advance(ctx context.Context, chain *chain, batch Batch, result *Result) error {
	if l.Gate == nil {
		if len(chain.merges) == 0 || batch.Hold {
			return nil
		}
		return l.landUntested(ctx, chain, batch, result)
	}
	waiting := chain.forGate()
	waiting.Revert, waiting.Partial = l.ledger.LastRevert(), chain.shaken || batch.Hold
	progress, err := l.Gate.Step(ctx, waiting)
	result.Again, result.Busy, result.Finished, result.Trials = progress.Again, progress.Busy, progress.Finished, progress.Trials
	result.Chain, result.Underway, result.Suspects = keysOf(chain.merges), progress.Underway, progress.Suspects
	result.Stalled, result.Untidy, result.Flakes = progress.Stalled, l.Gate.Untidy(), progress.Flakes
	if !chain.shaken {
		l.chained = slices.Clone(result.Chain)
	}
	for _, culprit := range progress.Culprits {
		findings, unread := l.refusal(ctx, chain, culprit.Key, culprit.Base, culprit.Run.Explained())
		err = cmp.Or(err, unread)
		result.rule(culprit.Key, findings...)
	}
	for _, merge := range slices.Concat(chain.merges, chain.aside) {
		if slices.Contains(progress.Vacuous, merge.request.Key) {
			result.rule(merge.request.Key, checks.ProvesNothing(l.Branch, merge.tests.policy, merge.tests.changes))
		}
	}
	for _, undecided := range progress.Undecided {
		result.rule(undecided.Key, checks.GateUndecided(undecided.Run.Explained()))
		result.setAside(undecided.Key)
	}
	switch run := progress.Run.Explained(); {
	case progress.Land > 0 && !batch.Hold:
		return cmp.Or(l.land(ctx, chain, progress.Land, progress.Run, progress.Shown, batch, result), err)
	case progress.MainRed && chain.reverts() && !batch.Hold:
		return cmp.Or(l.landUntested(ctx, chain, batch, result), err)
	case progress.Stuck > 0:
		key := result.Chain[progress.Stuck-1]
		result.rule(key, checks.GateUndecided(run))
		result.setAside(key)
	case progress.MainRed:
		result.MainRed = &progress.Run
		result.hold(slices.Concat(result.Chain, keysOf(chain.aside)), checks.BaseIsRed(l.Branch, run))
		// Every prefix is red. The fix may stand behind a bad merge, or conflict with one, so each
		// merge goes to the back of the queue once.
		spent := !waiting.Partial && !progress.Busy && !progress.Again && len(chain.merges) > 0
		if spent && len(chain.provisional) > 1 && !chain.merges[0].request.Yielded {
			result.setAside(result.Chain[0])
		}
	case progress.Stalled != nil:
		result.hold(slices.Concat(result.Chain, keysOf(chain.aside)), checks.GateUndecided(progress.Stalled.Explained()))
	}
	if progress.Ignoring && chain.express != nil && len(chain.express.merges) > 0 && !batch.Hold {
		return cmp.Or(l.landUntested(ctx, chain.express, batch, result), err)
	}
	return err
}

// refusal words the findings of a merge or a revert that failed the gate.
func (l *Lander) refusal(ctx context.Context, chain *chain, key string, base object.ID, run checks.GateRun) ([]checks.Finding, error) {
	isRecall := func(m merge) bool { return m.request.Key == key && m.request.Recall != nil }
	if slices.ContainsFunc(slices.Concat(chain.merges, chain.suspects), isRecall) {
		return []checks.Finding{checks.RecallFailed(l.Branch, run)}, nil
	}
	return l.blame(ctx, chain, key, base, run)
}

// landUntested lands the whole chain: there is no gate, it is a revert on a red branch, or it
// changes only ignored files.
func (l *Lander) landUntested(ctx context.Context, chain *chain, batch Batch, result *Result) error {
	waived := gate.Run{Waived: true, Tree: chain.end().Tree, Tested: chain.end().Tree, Outcome: gate.Outcome{Result: gate.Green}}
	return l.land(ctx, chain, len(chain.merges), waived, nil, batch, result)
}

// forGate is the chain in the gate's terms.
func (c *chain) forGate() gate.Chain {
	waiting := gate.Chain{Tips: []gate.Tip{c.main}}
	for _, merge := range c.merges {
		tip := merge.tip
		for _, suspect := range c.suspects {
			// A revert lacks work that the suspect was tested with, so it is no alibi either.
			if _, brought := merge.merged.brought[suspect.request.SHA]; brought || c.reverts() {
				tip.Brings = append(tip.Brings, suspect.request.Key)
			}
		}
		waiting.Tips = append(waiting.Tips, tip)
	}
	for _, suspect := range c.suspects {
		waiting.Suspects = append(waiting.Suspects, suspect.tip)
	}
	for _, merge := range c.aside {
		waiting.Aside = append(waiting.Aside, merge.tip)
	}
	return waiting
}

func keysOf(merges []merge) []string {
	var keys []string
	for _, merge := range merges {
		keys = append(keys, merge.request.Key)
	}
	return keys
}

// rule gives a request that passed every other check the gate's findings.
func (r *Result) rule(key string, findings ...checks.Finding) {
	outcome := r.Outcomes[key]
	outcome.Findings = findings
	outcome.Verdict = checks.VerdictOf(outcome.Findings)
	r.Outcomes[key] = outcome
}

// hold has those of the requests that pass wait on a finding, in their places.
func (r *Result) hold(keys []string, finding checks.Finding) {
	for _, key := range keys {
		if r.Outcomes[key].Verdict == checks.Pass {
			r.rule(key, finding)
		}
	}
}

// setAside takes a request out of the queue for a while, so that the rest can go on.
func (r *Result) setAside(key string) {
	outcome := r.Outcomes[key]
	outcome.SetAside, outcome.Position = true, 0
	r.Outcomes[key], r.Again = outcome, true
}
