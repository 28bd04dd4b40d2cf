package land

import (
	"context"

	"landbot/internal/checks"
	"landbot/internal/land/gate"
	"landbot/internal/life"
)

// advance lands what may land, or moves the gate on.
func (l *Lander) advance(ctx context.Context, chain *chain, batch Batch, result *Result) error {
	if l.Gate == nil {
		if len(chain.merges) == 0 {
			return nil
		}
		return l.land(ctx, chain, len(chain.merges), gate.Run{Waived: true, Tested: chain.end().Tree}, batch, result)
	}
	decision, err := l.Gate.Step(ctx, chain.tips())
	if err != nil {
		return err
	}
	result.Again, result.Busy, result.Finished, result.Trials = decision.Again, decision.Busy, decision.Finished, decision.Trials
	for _, merge := range chain.merges {
		result.Chain = append(result.Chain, merge.request.Key)
	}
	rule := func(merge merge, finding checks.Finding) life.Outcome {
		outcome := result.Outcomes[merge.request.Key]
		outcome.Findings = []checks.Finding{finding}
		outcome.Verdict = checks.VerdictOf(outcome.Findings)
		return outcome
	}
	switch run := decision.Run.Explained(); {
	case decision.Land > 0:
		return l.land(ctx, chain, decision.Land, decision.Run, batch, result)
	case decision.Culprit > 0:
		merge := chain.merges[decision.Culprit-1]
		result.Outcomes[merge.request.Key], result.Again = rule(merge, checks.GateFailed(l.Branch, run)), true
	case decision.Stuck > 0:
		merge := chain.merges[decision.Stuck-1]
		outcome := rule(merge, checks.GateUndecided(run))
		outcome.SetAside, outcome.Position = true, 0
		result.Outcomes[merge.request.Key], result.Again = outcome, true
	case decision.MainRed:
		result.MainRed = &decision.Run
		for _, merge := range chain.merges {
			result.Outcomes[merge.request.Key] = rule(merge, checks.BaseIsRed(l.Branch, run))
		}
		// Every prefix is red. The fix may stand behind a bad merge, or conflict with one, so each
		// merge goes to the back of the queue once.
		if spent := !decision.Busy && !decision.Again && len(chain.merges) > 0; spent && len(chain.provisional) > 1 && !chain.merges[0].request.Yielded {
			outcome := result.Outcomes[chain.merges[0].request.Key]
			outcome.SetAside, outcome.Position = true, 0
			result.Outcomes[chain.merges[0].request.Key], result.Again = outcome, true
		}
	}
	return nil
}
