// Package land makes one pass over a branch's requests: gather, decide, push. The server and the
// command line share it. A pass is level-triggered, and never waits for CI.
package land

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/land/ledger"
	"landbot/internal/life"
)

// Lander lands on one branch. It is not safe for concurrent use.
type Lander struct {
	Repo   string
	Branch string
	Policy *config.Repo
	Mirror *mirror.Mirror
	Forge  Forge      // nil for a plain git remote
	Gate   *gate.Gate // nil if there is none
	Signer ssh.Signer // nil: only judge
	Now    func() time.Time
	// Shell gives the sandbox in which a conflict in a generated file is looked into. A policy with regenerate needs it.
	Shell func() (gate.Shell, error)
	// Wake is called when that command ends. If it is nil, the pass waits for the command.
	Wake func()

	memos
	ledger     ledger.Ledger
	handmade   handmade
	generation int      // of the mirror that holds the remembered merges
	unlanded   unlanded // of the current pass
	// waited holds the keys that the last pass kept out of the queue, and that this one most likely will.
	waited map[string]bool
	// chained holds the keys that the gate was last given, whatever their replies say.
	chained []string
	// alone counts the pushes that must carry one epic each, after the remote declined a batch.
	alone int
	// lostAt is the tip from which a swap last lost. Losing there twice is no race, but a stuck lock.
	lostAt object.ID
	// stumbling is since when every push has failed in a way that usually passes.
	stumbling time.Time
}

// Pass judges the requests against the freshly fetched mirror, and takes one step towards landing
// them. The result holds also when there is an error.
func (l *Lander) Pass(ctx context.Context, batch Batch) (Result, error) {
	result := Result{Outcomes: map[string]life.Outcome{}}
	if generation := l.Mirror.Generation(); generation != l.generation {
		l.generation, l.memos = generation, memos{}
	}
	if len(batch.Requests) == 0 && l.Gate == nil {
		l.sweepMemos()
		return result, nil
	}
	main, err := l.main(ctx, len(batch.Requests) > 0)
	if err != nil {
		return result, err
	}
	chain, err := l.build(ctx, main, batch, &result)
	if err != nil {
		return result, err
	}
	if !chain.shaken {
		l.sweepMemos()
	}
	if l.Signer == nil {
		return result, nil
	}
	err = l.advance(ctx, chain, batch, &result)
	if result.Again {
		// The next pass has the last word on whatever stood behind or beside what just happened.
		for _, key := range chain.provisional {
			if verdict := result.Outcomes[key].Verdict; verdict == checks.Pass || verdict == checks.Waiting && !result.Outcomes[key].SetAside {
				delete(result.Outcomes, key)
			}
		}
	}
	return result, err
}

func (l *Lander) sweepMemos() {
	l.sweep()
	l.handmade.sweep()
}

// Rehearse is Gate.Rehearse on the branch as it was last fetched.
func (l *Lander) Rehearse(ctx context.Context) (gate.Run, error) {
	main, err := l.main(ctx, false)
	if err != nil {
		return gate.Run{}, err
	}
	return l.Gate.Rehearse(ctx, main)
}

func (l *Lander) main(ctx context.Context, withHistory bool) (gate.Tip, error) {
	tip := l.Mirror.Tip(l.Branch)
	if tip == "" {
		return gate.Tip{}, fmt.Errorf("%s has no branch %s", l.Repo, l.Branch)
	}
	commit, err := l.Mirror.Git().ReadCommit(ctx, tip)
	if err == nil && withHistory {
		_, err = l.Ledger(ctx)
	}
	return gate.Tip{Commit: tip, Tree: commit.Tree, Waived: l.Policy.Gate == nil}, err
}
