// Package collisions tells two open pull requests, once, that they conflict with each other.
package collisions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/store"
)

// A step runs between landings, so it must be short.
const (
	pairsPerStep = 100
	timePerStep  = 2 * time.Second // after which no further pair is begun
	timePerPair  = 10 * time.Second
	retryAfter   = 10 * time.Minute // for a pair that git failed on
)

// Wanted reports whether a policy asks for collisions to be told.
func Wanted(policy *config.Repo) bool {
	return policy.Desk != nil && policy.Desk.Collisions && !policy.Observe
}

// Pull is a worker's open pull request.
type Pull struct {
	Number int
	Epic   protocol.EpicID // empty if nothing names one
	Head   object.ID
	Paths  []string // as Paths gives them
	Base   string
	Onto   object.ID // where Base stands
	Policy *config.Repo
}

// Finder looks for collisions in one repository. It is not safe for concurrent use.
type Finder struct {
	Repo  string // as the store knows it
	Store *store.Store
	Now   func() time.Time

	versions  []version // of the pull requests that were last paired
	questions []*question
	queued    pace
	shown     []Collision // nil until the store has been read
}

// version is what an answer about a pull request holds good for.
type version struct {
	number int
	base   string
	head   object.ID
}

// question is whether two pull requests that overlap also conflict.
type question struct {
	pair
	about    [2]version
	answered bool
	paths    []string // the first few in which they do
	retryAt  time.Time
}

// Step tries the overlapping pairs whose heads are new, as far as its limits allow, and queues the
// notices. pulls are in the order of their numbers. A pair that fails keeps no other waiting.
func (f *Finder) Step(ctx context.Context, repo *git.Repo, pulls []Pull) error {
	f.pairUp(pulls)
	return errors.Join(f.ask(ctx, repo, pulls), f.show(ctx, pulls))
}

func (f *Finder) ask(ctx context.Context, repo *git.Repo, pulls []Pull) error {
	began := f.Now()
	due := slices.DeleteFunc(slices.Clone(f.questions), func(q *question) bool { return q.answered || q.retryAt.After(began) })
	if len(due) == 0 || !f.queued.hasRoom(began) {
		return nil
	}
	told, err := loadTold(ctx, f.Store.Reader, f.Repo)
	if err != nil {
		return err
	}
	var failure error
	trial, tried := newTrial(repo, began, pulls), 0
	for _, q := range due {
		first, second := pulls[q.pair[0]], pulls[q.pair[1]]
		if !told.concerns(first, second) && !told.concerns(second, first) {
			q.answered = true
			continue
		}
		limited, cancel := context.WithTimeout(ctx, timePerPair)
		paths, err := trial.conflicts(limited, first, second)
		cancel()
		switch {
		case err != nil:
			q.retryAt = began.Add(retryAfter)
			failure = cmp.Or(failure, fmt.Errorf("compare #%d with #%d: %w", first.Number, second.Number, err))
		case len(paths) > 0:
			if err := f.queue(ctx, told.tell(first, second, paths)); err != nil {
				return err
			}
		}
		q.answered, q.paths, tried = err == nil, slices.Clone(paths[:min(len(paths), standingPaths)]), tried+1
		if tried == pairsPerStep || f.Now().Sub(began) >= timePerStep || !f.queued.hasRoom(f.Now()) || ctx.Err() != nil {
			break
		}
	}
	return failure
}

// pairUp brings the questions up to date, and keeps those about heads that have not moved.
func (f *Finder) pairUp(pulls []Pull) {
	versions := make([]version, len(pulls))
	for i, pull := range pulls {
		versions[i] = version{pull.Number, pull.Base, pull.Head}
	}
	if slices.Equal(versions, f.versions) {
		return
	}
	known := make(map[[2]version]question, len(f.questions))
	for _, q := range f.questions {
		known[q.about] = *q
	}
	f.versions, f.questions = versions, nil
	for _, overlap := range overlapping(pulls) {
		about := [2]version{versions[overlap[0]], versions[overlap[1]]}
		q := known[about]
		q.pair, q.about = overlap, about
		f.questions = append(f.questions, &q)
	}
}

func (f *Finder) queue(ctx context.Context, notices []store.Notice) error {
	if len(notices) == 0 {
		return nil
	}
	err := f.Store.Write(ctx, func(tx *store.Tx) error {
		for _, notice := range notices {
			if err := tx.Notify(ctx, f.Repo, notice); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		f.queued.add(f.Now(), len(notices))
	}
	return err
}
