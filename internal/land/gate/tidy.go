package gate

import (
	"context"
	"time"

	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
)

const (
	// deletionPause is the time between tries to delete branches that the remote would not let go.
	deletionPause = time.Minute
	// staleFor is how long stale branches wait for a quiet moment.
	staleFor = 10 * time.Second
)

// tidier deletes stale candidate branches. A forge may take as long to delete one as to take one, so
// while runs are under way it does that in the background, and best just after new ones were pushed:
// then nothing is due from landbot until CI answers.
type tidier struct {
	mirror *mirror.Mirror
	inStep bool // it never works in the background

	jobs     Jobs[struct{}, struct{}] // at most one
	job      *Job[struct{}]
	deleting map[string]object.ID // by job
	since    time.Time            // when a deletion was first put off
	err      error                // why the last deletion failed
	failedAt time.Time
}

// settle takes in a deletion that has ended. It waits for one that is in the way of a branch which is
// wanted again, and for any if no branch is wanted.
func (t *tidier) settle(wanted map[string]object.ID, now time.Time) {
	awaited := len(wanted) == 0
	for ref := range t.deleting {
		awaited = awaited || wanted[ref] != ""
	}
	if t.job == nil || !awaited && !t.job.Ended() {
		return
	}
	_, err := t.job.Result()
	t.note(t.deleting, err, now)
	t.jobs.Close()
	t.job, t.deleting = nil, nil
}

// delete has the stale branches deleted, now or by a later call. busy says that runs are under way,
// and pushed that some have only just begun.
func (t *tidier) delete(ctx context.Context, stale map[string]object.ID, busy, pushed bool, now time.Time) {
	if t.since.IsZero() {
		t.since = now
	}
	push := t.mirror.Publishing(stale)
	switch {
	case t.job != nil:
		return
	case len(stale) == 0:
		t.err = nil
	case t.err != nil && now.Sub(t.failedAt) < deletionPause:
		return
	case !busy || t.inStep:
		t.note(stale, push(ctx), now)
	case pushed || now.Sub(t.since) >= staleFor:
		t.deleting = stale
		t.job = t.jobs.Start(ctx, struct{}{}, func(ctx context.Context) (struct{}, error) { return struct{}{}, push(ctx) }, nil)
	default:
		return
	}
	t.since = time.Time{}
}

func (t *tidier) note(stale map[string]object.ID, err error, now time.Time) {
	t.err, t.failedAt = err, now
	if err == nil {
		t.mirror.Published(stale)
	}
}
