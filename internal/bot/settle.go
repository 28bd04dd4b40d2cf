package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"landbot/internal/bot/loop"
	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/land"
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/protocol/quote"
	"landbot/internal/store"
	"landbot/internal/store/flakes"
)

const (
	// lagPause is the time between looks for a push that has not shown yet.
	lagPause = 2 * time.Second
	// longestUnsaid is how long replies may give way to candidates.
	longestUnsaid = 3 * time.Second
)

// settle stores what a pass made of the requests, all in one transaction.
func (b *branch) settle(ctx context.Context, requests []life.Request, result land.Result) error {
	pass := life.Pass{Policy: b.lifePolicy(), Branch: b.lander.Branch, Poll: b.bot.config.Poll}
	var (
		changed []string
		failed  bool
		limit   error
	)
	for _, request := range requests {
		outcome, judged := result.Outcomes[request.Key]
		if judged {
			outcome = b.explain(request, outcome)
			result.Outcomes[request.Key] = outcome
		}
		pass.OthersWait = pass.OthersWait || outcome.Err == nil && request.State != life.Waiting
		if forge.IsRateLimit(outcome.Err) {
			limit = outcome.Err
			continue
		}
		b.followUp(ctx, request, outcome)
		if judged && outcome.Changes(request) {
			changed, failed = append(changed, request.Key), failed || outcome.Err != nil
		}
	}
	if failed && pass.OthersWait {
		// Every request needs the branch's protection. If that cannot be read, none gains by another's leaving.
		_, _, err := b.hosted.Protection(ctx, b.lander.Branch)
		pass.OthersWait = err == nil
	}
	events := b.gateEvents(result)
	queue := b.queue.Only(func(key string) bool {
		outcome, judged := result.Outcomes[key]
		return !judged || outcome.Err != nil || outcome.Position > 0 && outcome.Verdict != checks.Refused
	})
	outdated := b.outdated(requests, result.Outcomes, queue)
	if len(changed)+len(outdated)+len(events)+len(result.Flakes) == 0 {
		if b.unsaid {
			b.speakAfter(result)
		}
		return logging.Tag(logging.CodeForge, limit)
	}
	defer b.speakAfter(result)
	err := b.bot.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.AddFlakes(ctx, b.name, b.flakesSeen(result)); err != nil {
			return err
		}
		err := tx.Log(ctx, events...)
		for _, key := range changed {
			if err == nil {
				err = tx.Decide(ctx, b.name, life.Subject{Keys: []string{key}}, func(book *life.Book) {
					book.Settle(key, result.Outcomes[key], pass)
					if result.Outcomes[key].Err == nil {
						book.NoteProgress(key, queue)
					}
				})
			}
		}
		for _, key := range outdated {
			if err == nil {
				err = tx.Decide(ctx, b.name, life.Subject{Keys: []string{key}}, func(book *life.Book) { book.NoteProgress(key, queue) })
			}
		}
		return err
	})
	return cmp.Or(logging.Tag(logging.CodeStore, err), logging.Tag(logging.CodeForge, limit))
}

// speakAfter has a pass's news told. If the next pass is about to push candidates, those go first: all
// that waits depends on them, and the forge is slower to take them while it marks pull requests merged.
func (b *branch) speakAfter(result land.Result) {
	waits := func(key string) bool { return result.Outcomes[key].Verdict != checks.Landed }
	b.unsaid = result.Again && gate.TestsByChecks(b.policy) && slices.ContainsFunc(result.Chain, waits)
	if b.unsaid {
		b.bot.speaking.WakeIn(b.name, longestUnsaid)
		return
	}
	b.speak()
}

// outdated lists the requests whose replies are to tell their progress anew. One that the pass could
// not judge is missing from its queue, and keeps its reply.
func (b *branch) outdated(requests []life.Request, outcomes map[string]life.Outcome, queue life.Queue) (keys []string) {
	for _, request := range requests {
		if outcome, judged := outcomes[request.Key]; judged && outcome.Err == nil && queue.Progress(request, b.bot.Now()).Outdates(request) {
			keys = append(keys, request.Key)
		}
	}
	return keys
}

// followUp schedules the next look at a request that got no verdict, and tells the log why.
func (b *branch) followUp(ctx context.Context, request life.Request, outcome life.Outcome) {
	if outcome.Lagging {
		b.schedule.lookIn(lagPause)
	}
	if outcome.Err == nil || errors.Is(outcome.Err, life.ErrUnheard) {
		return
	}
	logging.Error(b.log.With(zap.String("epic", string(request.Epic))), "could not check or push", logging.Tag(logging.CodeCheck, outcome.Err))
	if _, gitFailed := errors.AsType[*git.Error](outcome.Err); gitFailed {
		b.hosted.Mirror.Heal(ctx)
	}
	b.schedule.lookIn(loop.Backoff(request.Failures, b.bot.config.Poll))
}

func (b *branch) flakesSeen(result land.Result) (seen []flakes.Flake) {
	for _, flake := range result.Flakes {
		seen = append(seen, flakes.Seen(b.lander.Branch, flake.Test, flake.Cost, b.bot.Now()))
	}
	return seen
}

// gateEvents logs each run that ended, and a main that has just shown to be red.
func (b *branch) gateEvents(result land.Result) []life.Event {
	name := b.lander.Branch
	var events []life.Event
	for _, run := range result.Finished {
		events = append(events, life.Event{
			Repo: b.name, Kind: life.EventGateRun, Branch: name, Commit: run.Candidate, Result: string(run.Result), Question: run.Question,
			Seconds: b.bot.Now().Sub(run.Started).Seconds(), URL: run.URL, Message: run.What,
		})
		if run.Result == gate.Inconclusive {
			logging.Error(b.log, "a gate run gave no verdict", logging.Tag(logging.CodeGate, errors.New(run.What+"\n"+quote.Clip(run.Output, 500))))
		}
	}
	if red := result.MainRed; red != nil && !b.queue.MainRed {
		events = append(events, life.Event{
			Repo: b.name, Kind: life.EventMainRed, Branch: name, Commit: b.hosted.Mirror.Tip(name), URL: red.URL,
			Message: checks.BaseIsRed(name, red.Explained()).Message,
		})
	}
	return events
}
