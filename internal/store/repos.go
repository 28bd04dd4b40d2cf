package store

import (
	"context"
	"time"

	"landbot/internal/life"
)

// Pause stops a repository's pushes. READY lines are still heard and answered.
type Pause struct {
	Since  time.Time `json:"since,omitzero"`
	Until  time.Time `json:"until,omitzero"` // zero: until it is resumed
	Reason string    `json:"reason,omitempty"`
	// Automatic is set when landbot began it, over something that an admin must look into.
	Automatic bool `json:"automatic,omitempty"`
}

// Holds reports whether the pause is in force.
func (p Pause) Holds(now time.Time) bool {
	return !p.Since.IsZero() && (p.Until.IsZero() || now.Before(p.Until))
}

// Pauses holds each repository's pause.
const Pauses Memo[Pause] = "pause"

// Pause pauses a repository on an admin's word.
func (tx *Tx) Pause(ctx context.Context, repo, reason string, until time.Time) error {
	return tx.pause(ctx, repo, Pause{Since: tx.Now, Until: until, Reason: reason})
}

// Halt pauses a repository on landbot's own account, until an admin resumes it.
func (tx *Tx) Halt(ctx context.Context, repo, reason string) error {
	return tx.pause(ctx, repo, Pause{Since: tx.Now, Reason: reason, Automatic: true})
}

func (tx *Tx) pause(ctx context.Context, repo string, pause Pause) error {
	if err := Pauses.Put(ctx, tx, repo, pause); err != nil {
		return err
	}
	return tx.Log(ctx, life.Event{Repo: repo, Kind: life.EventRepoPaused, Message: pause.Reason})
}

// Resume ends a repository's pause, if it has one.
func (tx *Tx) Resume(ctx context.Context, repo string) error {
	pause, err := Pauses.Load(ctx, tx.Reader, repo)
	if err != nil || pause.Since.IsZero() {
		return err
	}
	if err := Pauses.Put(ctx, tx, repo, Pause{}); err != nil {
		return err
	}
	return tx.Log(ctx, life.Event{Repo: repo, Kind: life.EventRepoResumed})
}

// Health is how a repository's passes are going.
type Health struct {
	LastGood time.Time `json:"last_good,omitzero"` // stored at most every few seconds
	Code     string    `json:"code,omitempty"`     // of the last pass's error
	Error    string    `json:"error,omitempty"`    // redacted
	Fix      string    `json:"fix,omitempty"`      // what an admin must do, where that is known
}

// Healths holds each repository's health.
const Healths Memo[Health] = "health"

// Queues holds each repository's queues, by branch. The name under which they are stored is fixed.
const Queues Memo[map[string]life.Queue] = "lanes"

// BusyRepos lists the repositories that have waiting webhooks or open requests.
func (r Reader) BusyRepos(ctx context.Context) ([]string, error) {
	return r.repos(ctx, "SELECT repo FROM deliveries UNION SELECT repo FROM requests WHERE open = 1")
}

func (r Reader) repos(ctx context.Context, query string) ([]string, error) {
	rows, err := list[memoRow[bool]](ctx, r.db, "SELECT repo, 0, '{}' FROM ("+query+") AS found")
	var names []string
	for _, row := range rows {
		names = append(names, row.repo)
	}
	return names, err
}
