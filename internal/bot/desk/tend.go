package desk

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"landbot/internal/bot/loop"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/report"
	"landbot/internal/store"
)

// eventsAtOnce bounds the events in memory.
const eventsAtOnce = 500

// round is a pass of Tend.
type round struct {
	*pass
	stirred map[int]bool
	unsent  map[string]bool // the keys of notices
	live    map[string]bool // the causes that stand
	polling bool            // open cards were read afresh
}

// Tend raises, relays and closes cards, and asks silent workers. It says how soon to come back.
// The comments that it queues are for followup to post.
func (d *Desk) Tend(ctx context.Context) (time.Duration, error) {
	if !d.staffed() {
		return loop.Never, nil
	}
	health, err := store.Healths.Load(ctx, d.Store.Reader, d.Repo)
	if err != nil || health == (store.Health{}) {
		return time.Second, err // a new database shows epics halfway through their history
	}
	d.uptime.sample(health, d.Now(), d.Poll())
	return d.run(ctx, &d.tending, (*pass).tend)
}

func (p *pass) tend(ctx context.Context) (time.Duration, error) {
	r := &round{pass: p, stirred: p.takeStirred(), unsent: map[string]bool{}, live: map[string]bool{}}
	notices, err := p.Store.UnsentNotices(ctx, p.Repo)
	if err != nil {
		return loop.Never, err
	}
	for _, notice := range notices {
		r.unsent[notice.Key] = true
	}
	err = each(ctx, []func(context.Context) error{r.pollCards, r.tendEpics, r.followEvents, r.tendCards},
		func(step func(context.Context) error) error { return step(ctx) })
	switch {
	case r.hasCards():
		return max(soon, p.polled.Add(p.Poll()).Sub(p.Now())), err
	case len(p.Watches) > 0:
		return p.Poll(), err
	}
	return loop.Never, err
}

// hasCards reports whether a card is open, or may be.
func (r *round) hasCards() bool {
	return (len(r.Cards) > 0 || !r.Complete) && slices.ContainsFunc(r.Policies, files)
}

func (r *round) pollCards(ctx context.Context) error {
	stirred := slices.ContainsFunc(r.Cards, func(c *card) bool { return r.stirred[c.Number] })
	if !r.hasCards() || !stirred && r.Now().Sub(r.polled) < r.Poll() {
		return nil
	}
	if err := r.refresh(ctx); errors.Is(err, forge.ErrNotFound) && len(r.Cards) == 0 {
		r.Complete = true // the repository has its issues turned off
	} else if err != nil {
		return err
	}
	r.polled, r.polling = r.Now(), true
	return nil
}

func (r *round) tendEpics(ctx context.Context) error {
	epics, err := r.Store.ActiveEpics(ctx, r.Repo)
	if err != nil {
		r.live = nil
		return err
	}
	r.age(epics)
	read := 0
	err = each(ctx, epics, func(epic life.Epic) error {
		s, err := r.standingOf(ctx, epic)
		if err != nil {
			return err
		}
		read++
		return r.tendEpic(ctx, s)
	})
	if read < len(epics) {
		r.live = nil // what was not read has not gone
	}
	maps.DeleteFunc(r.bases, func(number int, _ string) bool {
		return !slices.ContainsFunc(epics, func(epic life.Epic) bool { return epic.Number == number })
	})
	return err
}

func (r *round) tendEpic(ctx context.Context, s standing) error {
	causes, silenceErr := r.silence(ctx, s)
	if !files(s.policy) {
		return silenceErr
	}
	causes = append(causes, s.causes(r.Name)...)
	for _, c := range causes {
		r.live[c.Cause] = true
	}
	capped := false
	err := each(ctx, causes, func(c cause) error {
		filed, err := r.raise(ctx, c, s.policy)
		capped = capped || err == nil && filed.Number == 0
		return err
	})
	if capped && s.Thread != 0 {
		err = cmp.Or(err, r.Store.Write(ctx, func(tx *store.Tx) error {
			return tx.Notify(ctx, r.Repo, store.Notice{
				Key: life.Key("capped", s.ID.Key(), strconv.Itoa(s.Thread)), Number: s.Thread, Body: report.CardsCapped(s.ID, maxCards),
			})
		}))
	}
	return cmp.Or(err, silenceErr)
}

func (r *round) followEvents(ctx context.Context) error {
	for {
		events, err := r.Store.RepoEvents(ctx, r.Repo, r.Event, eventsAtOnce)
		for _, event := range events {
			if policy := r.policyFor(event.Branch); files(policy) && r.Now().Sub(event.At) < stale {
				if err := r.followEvent(ctx, event); err != nil {
					return err
				}
			}
			r.Event = event.ID
		}
		if len(events) < eventsAtOnce {
			return err
		}
	}
}

func (r *round) followEvent(ctx context.Context, event life.Event) error {
	var alert cause
	switch event.Kind {
	case life.EventReverted:
		return r.noteRevert(ctx, event)
	case life.EventUnrecorded:
		alert = cause{name: newName(kindUnrecorded, "", event.Branch, string(event.Commit)), text: report.UnrecordedCard(event.Commit, event.Message)}
	case life.EventRevertBlocked:
		alert = cause{name: newName(kindRedBranch, "", event.Branch, string(event.Commit)), text: report.RevertBlockedCard(event.Branch, event.Message, event.URL)}
	default:
		return nil
	}
	_, err := r.raise(ctx, alert, r.policyFor(event.Branch))
	return err
}

// noteRevert tells the issues that the reverted landing closed.
func (r *round) noteRevert(ctx context.Context, event life.Event) error {
	request, _, err := r.Store.Request(ctx, r.Repo, event.Request)
	if err != nil {
		return err
	}
	closed, err := closings.Of(event.Request).Load(ctx, r.Store.Reader, r.Repo)
	if err != nil {
		return err
	}
	var notices []store.Notice
	for _, c := range closed {
		if c.Done {
			notices = append(notices, store.Notice{
				Key: life.Key("reverted", string(event.Commit), strconv.Itoa(c.Number)), Number: c.Number,
				Body: report.ChildReverted(event.Epic, request.Merge, event.Commit),
			})
		}
	}
	return r.save(ctx, notices...)
}
