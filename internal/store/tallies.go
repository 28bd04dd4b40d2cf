package store

import (
	"context"
	"maps"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
)

// TallyDays is how many days of tallies are kept.
const TallyDays = 14

// Tally counts what happened in one repository on one day.
type Tally struct {
	Landed  int               `json:"landed,omitempty"`
	Refused map[checks.ID]int `json:"refused,omitempty"` // a refusal counts once for each check behind it
}

// Tallies holds each repository's recent tallies, by Day. They spare the plots a walk through the log.
const Tallies Memo[map[string]Tally] = "tallies"

// Day names the day, in UTC, of a time.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// tally counts an event, in the transaction that logs it.
func (tx *Tx) tally(ctx context.Context, event life.Event) error {
	if event.Kind != life.EventLanded && event.Kind != life.EventRefused {
		return nil
	}
	request, _, err := tx.Request(ctx, event.Repo, event.Request)
	if err != nil || request.Earlier {
		return err // a second READY for what has landed is no second landing
	}
	kept, err := Tallies.Load(ctx, tx.Reader, event.Repo)
	if err != nil {
		return err
	}
	counts := kept[Day(event.At)]
	if event.Kind == life.EventLanded {
		counts.Landed++
	} else {
		if counts.Refused == nil {
			counts.Refused = map[checks.ID]int{}
		}
		for _, check := range event.Checks {
			counts.Refused[check]++
		}
	}
	days := map[string]Tally{}
	maps.Copy(days, kept)
	days[Day(event.At)] = counts
	lapsed := Day(tx.Now.UTC().AddDate(0, 0, -TallyDays))
	maps.DeleteFunc(days, func(day string, _ Tally) bool { return day <= lapsed })
	return Tallies.Put(ctx, tx, event.Repo, days)
}
