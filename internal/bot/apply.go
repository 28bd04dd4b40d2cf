package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/land"
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/protocol/quote"
	"landbot/internal/store"
)

const (
	// tries is how many passes in a row may fail on a request before the rest go on without it.
	tries = 3
	// lagPause is the time between looks for a push that has not shown yet.
	lagPause = 2 * time.Second
	// longestSetAside, in polls, bounds how long a request sits out.
	longestSetAside = 30
)

// apply stores what a pass made of the requests, all in one transaction.
func (r *repo) apply(ctx context.Context, l *lane, requests []life.Request, result land.Result) error {
	var changed []life.Request
	var limit error
	for _, request := range requests {
		outcome, judged := result.Outcomes[request.Key]
		if _, limited := errors.AsType[*forge.RateLimitError](outcome.Err); limited {
			limit = outcome.Err
		} else if judged && r.isNews(ctx, request, outcome) {
			changed = append(changed, request)
		}
	}
	events := r.gateEvents(l, result)
	if len(changed)+len(events) == 0 {
		return logging.Tag(logging.CodeForge, limit)
	}
	defer r.bot.speaking.Wake(r.name)
	err := r.bot.Store.Write(ctx, func(tx *store.Tx) error {
		for _, event := range events {
			if err := tx.Log(ctx, event); err != nil {
				return err
			}
		}
		for _, before := range changed {
			outcome := result.Outcomes[before.Key]
			// What an admin withdrew meanwhile stays so, unless it is on the branch by now.
			request, _, err := tx.Request(ctx, r.name, before.Key)
			if err == nil && (request.State.Open() || outcome.Verdict == checks.Landed) {
				err = r.settle(ctx, tx, l, request, outcome)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return cmp.Or(logging.Tag(logging.CodeStore, err), logging.Tag(logging.CodeForge, limit))
}

// isNews reports whether an outcome changes its request, and schedules the look that it needs.
func (r *repo) isNews(ctx context.Context, request life.Request, outcome life.Outcome) bool {
	switch {
	case outcome.Lagging:
		r.lookIn(lagPause)
		return false
	case outcome.Err != nil:
		logging.Error(r.log.With(zap.String("epic", string(request.Epic))), "could not check or push", logging.Tag(logging.CodeCheck, outcome.Err))
		if _, gitFailed := errors.AsType[*git.Error](outcome.Err); gitFailed {
			r.mirror.Heal(ctx)
		}
		r.lookIn(time.Second)
		return true
	case outcome.SetAside, request.Failures > 0, request.Head != outcome.Head, request.Queued.IsZero() != (outcome.Position == 0):
		return true
	case outcome.Verdict == checks.Pass:
		return request.State != life.Queued
	}
	return outcome.Verdict != checks.Waiting || request.State != life.Waiting || !slices.Equal(request.Findings, outcome.Findings)
}

// settle gives one request its outcome.
func (r *repo) settle(ctx context.Context, tx *store.Tx, l *lane, request life.Request, outcome life.Outcome) error {
	if outcome.Err != nil {
		request.Failures++
		if request.Failures < tries && !outcome.SetAside {
			return tx.SaveRequest(ctx, request)
		}
		outcome = life.Outcome{Verdict: checks.Waiting, Findings: []checks.Finding{checks.Unchecked()}, SetAside: true}
	} else {
		request.Failures, request.Head = 0, outcome.Head
	}
	if outcome.SetAside {
		request.RetryAt = tx.Now.Add(min(r.bot.config.Poll<<min(request.SetAside, 10), longestSetAside*r.bot.config.Poll))
		request.SetAside++
	}
	if outcome.Position == 0 {
		request.Queued = time.Time{}
	} else if request.Queued.IsZero() {
		request.Queued, request.Position = tx.Now, outcome.Position
	}
	request.Base, request.Handoff = l.lander.Branch, cmp.Or(outcome.Handoff, request.Handoff)
	if outcome.Verdict == checks.AlreadyLanded && outcome.Merge == request.SHA {
		// The branch was reset to a commit of the base. LANDED would tell its worker that the work is safe.
		outcome.Verdict, outcome.Findings = checks.Refused, []checks.Finding{checks.NothingToLand(request.Base)}
	}
	state := life.Waiting
	switch outcome.Verdict {
	case checks.Refused:
		state = life.Refused
	case checks.Landed, checks.AlreadyLanded:
		state, request.Merge, request.Note = life.Landed, outcome.Merge, ""
		request.Earlier = outcome.Verdict == checks.AlreadyLanded
		request.Unfiled = l.policy.Desk != nil && !request.Earlier
	case checks.Pass:
		state = life.Queued
		if l.policy.Observe {
			state, request.Note = life.Passed, life.NoteObserved
		}
	}
	if err := tx.Move(ctx, &request, state, outcome.Findings); err != nil || state != life.Refused {
		return err
	}
	return tx.StopAfter(ctx, l.policy.MaxReturns(), request)
}

// gateEvents logs each run that ended, and a main that has just shown to be red.
func (r *repo) gateEvents(l *lane, result land.Result) []life.Event {
	branch := l.lander.Branch
	var events []life.Event
	for _, run := range result.Finished {
		events = append(events, life.Event{
			Repo: r.name, Kind: life.EventGateRun, Branch: branch, Commit: run.Candidate, Result: string(run.Result),
			Seconds: r.bot.Now().Sub(run.Started).Seconds(), URL: run.URL, Message: run.What,
		})
		if run.Result == gate.Inconclusive {
			logging.Error(r.log, "a gate run gave no verdict", logging.Tag(logging.CodeGate, errors.New(run.What+"\n"+quote.Clip(run.Output, 500))))
		}
	}
	if red := result.MainRed; red != nil && !r.shown[branch].MainRed {
		events = append(events, life.Event{
			Repo: r.name, Kind: life.EventMainRed, Branch: branch, Commit: r.mirror.Tip(branch), URL: red.URL,
			Message: checks.BaseIsRed(branch, red.Explained()).Message,
		})
	}
	return events
}
