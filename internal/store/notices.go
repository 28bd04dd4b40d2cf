package store

import (
	"context"
	"time"
)

// Notice is a comment that landbot writes once and never edits, such as its answer to a brief.
type Notice struct {
	Key    string `json:"key"` // letters, digits and dashes; the same cause always gives the same key
	Number int    `json:"number"`
	Body   string `json:"body"`
	// Accepted marks the answer to a line that took effect.
	Accepted bool      `json:"accepted,omitempty"`
	Sent     bool      `json:"sent,omitempty"`
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
}

// Notify queues a notice, unless one with its key was queued before.
func (tx *Tx) Notify(ctx context.Context, repo string, notice Notice) error {
	return put(ctx, tx.db, notice, `INSERT INTO notices (repo, key, unsent, data) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repo, key) DO NOTHING`, repo, notice.Key, flag(!notice.Sent))
}

// UnsentNotices lists the notices that are still to be written, oldest first.
func (r Reader) UnsentNotices(ctx context.Context, repo string) ([]Notice, error) {
	return list[Notice](ctx, r.db, "SELECT repo, id, data FROM notices WHERE repo = $1 AND unsent = 1 ORDER BY id", repo)
}

// NoticesByPrefix lists the notices, written or not, whose keys start with a prefix.
func (r Reader) NoticesByPrefix(ctx context.Context, repo, prefix string) ([]Notice, error) {
	return list[Notice](ctx, r.db, "SELECT repo, id, data FROM notices WHERE repo = $1 AND key LIKE $2", repo, prefix+"%")
}

// SaveNotice stores what became of a queued notice.
func (s *Store) SaveNotice(ctx context.Context, repo string, notice Notice) error {
	return s.Write(ctx, func(tx *Tx) error {
		return put(ctx, tx.db, notice, "UPDATE notices SET unsent = $3, data = $4 WHERE repo = $1 AND key = $2", repo, notice.Key, flag(!notice.Sent))
	})
}
