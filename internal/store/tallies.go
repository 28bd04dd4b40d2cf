package store

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
)

const (
	// TallyDays is how many days of tallies are kept.
	TallyDays = 14
	// maxTallied is how many workers one day's tally tells apart. Anyone can open a pull request.
	maxTallied = 200
)

// Counts is what became of some work.
type Counts struct {
	Landed   int               `json:"landed,omitempty"`
	Reverted int               `json:"reverted,omitempty"` // or dropped
	Refused  map[checks.ID]int `json:"refused,omitempty"`  // a refusal counts once for each check behind it
	Caught   int               `json:"caught,omitempty"`   // READYs that cut a corner
}

// Plus is the sum of both.
func (c Counts) Plus(more Counts) Counts {
	sum := Counts{Landed: c.Landed + more.Landed, Reverted: c.Reverted + more.Reverted, Caught: c.Caught + more.Caught, Refused: map[checks.ID]int{}}
	maps.Copy(sum.Refused, c.Refused)
	for check, count := range more.Refused {
		sum.Refused[check] += count
	}
	return sum
}

// Tally counts what happened in one repository on one day.
type Tally struct {
	Counts
	Workers map[string]Counts `json:"workers,omitempty"` // by login, in lower case
}

// Tallies holds each repository's recent tallies, by Day. They spare the plots a walk through the log.
const Tallies Memo[map[string]Tally] = "tallies"

// Day names the day, in UTC, of a time.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// LandedOn counts a day's landings in some repositories.
func (r Reader) LandedOn(ctx context.Context, repos []string, day time.Time) (count int, _ error) {
	all, err := Memo[map[string]struct{ Landed int }](Tallies).All(ctx, r)
	for _, repo := range repos {
		count += all[repo][Day(day)].Landed
	}
	return count, err
}

func refusal(ids []checks.ID) Counts {
	counts := Counts{Refused: map[checks.ID]int{}}
	for _, id := range ids {
		counts.Refused[id]++
	}
	return counts
}

// tallyEvent counts an event, in the transaction that logs it.
func (tx *Tx) tallyEvent(ctx context.Context, event life.Event) error {
	var counts Counts
	switch event.Kind {
	case life.EventLanded:
		counts.Landed = 1
	case life.EventReverted, life.EventDropped:
		counts.Reverted = 1
	case life.EventRefused:
		counts = refusal(event.Checks)
	default:
		return nil
	}
	request, _, err := tx.Request(ctx, event.Repo, event.Request)
	if err != nil || request.Earlier {
		return err // a second READY for what has landed is no second landing
	}
	worker := request.Author
	if worker == "" {
		epic, _, err := tx.Epic(ctx, event.Repo, event.Epic)
		if err != nil {
			return err
		}
		worker = cmp.Or(epic.Worker, request.By)
	}
	return tx.tally(ctx, event.Repo, event.At, worker, counts)
}

// tallyChanges counts what has no event.
func (tx *Tx) tallyChanges(ctx context.Context, repo string, changes life.Changes) (err error) {
	for _, request := range changes.Caught {
		err = cmp.Or(err, tx.tally(ctx, repo, tx.Now, request.Author, Counts{Caught: 1}))
	}
	for _, request := range changes.Ignored {
		err = cmp.Or(err, tx.tally(ctx, repo, tx.Now, request.By, refusal(checks.Deciding(request.Findings))))
	}
	return err
}

func (tx *Tx) tally(ctx context.Context, repo string, at time.Time, worker string, counts Counts) error {
	kept, err := Tallies.Load(ctx, tx.Reader, repo)
	if err != nil {
		return err
	}
	tally := Tally{kept[Day(at)].Plus(counts), map[string]Counts{}}
	maps.Copy(tally.Workers, kept[Day(at)].Workers)
	worker = strings.ToLower(worker)
	if own, known := tally.Workers[worker]; known || worker != "" && len(tally.Workers) < maxTallied {
		tally.Workers[worker] = own.Plus(counts)
	}
	days := map[string]Tally{}
	maps.Copy(days, kept)
	days[Day(at)] = tally
	lapsed := Day(tx.Now.UTC().AddDate(0, 0, -TallyDays))
	maps.DeleteFunc(days, func(day string, _ Tally) bool { return day <= lapsed })
	return Tallies.Put(ctx, tx, repo, days)
}
