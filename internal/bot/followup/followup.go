// Package followup makes the forge show what the store says: one reply for each READY, the
// landbot status, pull requests marked merged, and their branches deleted. It retries by itself,
// never in a landing's way.
package followup

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"landbot/internal/bot/loop"
	"landbot/internal/forge"
	"landbot/internal/report"
	"landbot/internal/store"
)

// Followup speaks for landbot in one repository.
type Followup struct {
	Repo    string // as the store knows it
	Store   *store.Store
	Forge   forge.Forge
	API     forge.Repo
	Slowest time.Duration // between the retries of one comment
	Now     func() time.Time
}

// Pass writes all that is due, and says how soon more will be. One comment that fails does not
// keep the others waiting, unless the cause is a rate limit.
func (f *Followup) Pass(ctx context.Context) (time.Duration, error) {
	notices, err := f.Store.UnsentNotices(ctx, f.Repo)
	if err != nil {
		return loop.Never, err
	}
	requests, err := f.Store.UnansweredRequests(ctx, f.Repo)
	if err != nil {
		return loop.Never, err
	}
	var jobs []job
	for _, notice := range notices {
		jobs = append(jobs, job{notice.RetryAt, func() (time.Time, error) { return f.post(ctx, notice) }})
	}
	for _, request := range requests {
		jobs = append(jobs, job{later(request.Reply.RetryAt, request.Reply.Lingers), func() (time.Time, error) { return f.answer(ctx, request.Key) }})
	}
	again := loop.Never
	var failure error
	for _, job := range jobs {
		if !job.due.After(f.Now()) {
			job.due, err = job.do()
			failure = cmp.Or(failure, err)
			if forge.IsRateLimit(err) || ctx.Err() != nil {
				return loop.Never, err
			}
		}
		if !job.due.IsZero() {
			again = min(again, max(job.due.Sub(f.Now()), time.Millisecond))
		}
	}
	return again, failure
}

// job is one comment's work. do says when to come back, or returns the zero time.
type job struct {
	due time.Time
	do  func() (time.Time, error)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (f *Followup) retryAt(failures int) time.Time {
	return f.Now().Add(loop.Backoff(failures, f.Slowest))
}

// post writes a notice. It looks first, since an earlier try may have gone through unanswered.
func (f *Followup) post(ctx context.Context, notice store.Notice) (time.Time, error) {
	_, found, err := f.find(ctx, notice.Number, notice.Key)
	if err == nil && !found {
		notice.RetryAt = f.Now().Add(forge.Linger)
		err = f.Store.SaveNotice(ctx, f.Repo, notice)
	}
	if err == nil && !found {
		_, err = f.API.Comment(ctx, notice.Number, report.Notice(notice.Body, report.Marker{Key: notice.Key, Accepted: notice.Accepted}))
	}
	switch {
	case forge.IsRateLimit(err):
		return time.Time{}, err
	case err == nil, errors.Is(err, forge.ErrNotFound):
		notice, err = store.Notice{Key: notice.Key, Number: notice.Number, Sent: true}, nil
	default:
		notice.Failures++
		notice.RetryAt = later(f.retryAt(notice.Failures), f.Now().Add(forge.Linger))
	}
	return notice.RetryAt, errors.Join(err, f.Store.SaveNotice(ctx, f.Repo, notice))
}

// find looks for landbot's own comment with a key.
func (f *Followup) find(ctx context.Context, number int, key string) (forge.Text, bool, error) {
	self, err := f.Forge.Self(ctx)
	if err != nil {
		return forge.Text{}, false, err
	}
	comments, err := f.API.Comments(ctx, number)
	for _, comment := range comments {
		if marker, marked := report.ReadMarker(comment.Body); marked && marker.Key == key && strings.EqualFold(comment.Author, self) {
			return comment, true, nil
		}
	}
	return forge.Text{}, false, err
}
