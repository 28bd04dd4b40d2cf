package view

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"landbot/internal/forge"
	"landbot/internal/logging"
)

// readers is how many pull requests' reviews are read at once.
const readers = 4

type reviewsFact struct {
	fact[[]forge.Review]
	updated time.Time // the pull request's, when they were read
	first   time.Time // when they were first read at that Updated
}

// ReviewsOf lists a pull request's reviews, oldest first.
func (v *View) ReviewsOf(ctx context.Context, number int) ([]forge.Review, error) {
	if v.reviewsAreStale(number) {
		if err := v.readReviews(ctx, number); err != nil {
			return nil, err
		}
	}
	return v.reviews[number].value, nil
}

// Prefetch reads the reviews of several pull requests at once. One that fails is read again, and
// reported, when it is asked for.
func (v *View) Prefetch(ctx context.Context, numbers []int) {
	_ = v.readReviews(ctx, slices.DeleteFunc(slices.Clone(numbers), func(number int) bool { return !v.reviewsAreStale(number) })...)
}

func (v *View) reviewsAreStale(number int) bool {
	known, found := v.reviews[number]
	if !found || !known.updated.Equal(v.pulls[number].Updated) {
		return true
	}
	// A review in the same second as the last change leaves Updated as it was: look once more.
	return v.polling && known.read.Before(v.began) && known.read.Sub(known.first) < time.Second
}

func (v *View) readReviews(ctx context.Context, numbers ...int) error {
	read := make([]fact[[]forge.Review], len(numbers))
	gone := make([]bool, len(numbers))
	var group errgroup.Group
	group.SetLimit(readers)
	for i, number := range numbers {
		group.Go(func() (err error) {
			defer logging.Recover(&err)
			reviews, err := v.repo.Reviews(ctx, number)
			if errors.Is(err, forge.ErrNotFound) {
				// Only the pull request itself can say that it is gone.
				if _, pullErr := v.repo.Pull(ctx, number); errors.Is(pullErr, forge.ErrNotFound) {
					gone[i], err = true, nil
				}
			}
			if err == nil {
				read[i] = fact[[]forge.Review]{reviews, v.now()}
			}
			return err
		})
	}
	err := group.Wait()
	for i, number := range numbers {
		if read[i].read.IsZero() {
			continue
		}
		if gone[i] {
			v.pulls[number] = forge.Pull{Number: number}
		}
		known := reviewsFact{fact: read[i], updated: v.pulls[number].Updated, first: read[i].read}
		if before, found := v.reviews[number]; found && before.updated.Equal(known.updated) {
			known.first = before.first
		}
		v.reviews[number] = known
	}
	return err
}
