package store

import (
	"context"
	"time"

	"landbot/internal/life"
)

// pruneBatch bounds one transaction of Prune, since landings wait behind it.
const pruneBatch = 100

// Prune drops the logs and reports from before a time, the gate's output from the requests that were
// decided before it, and the deliveries that an earlier Prune, before that time, already found waiting.
// It also drops the texts and notices from before it that can no longer matter.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	for _, prune := range []func(context.Context, time.Time) error{s.pruneArchive, s.pruneTexts, s.pruneNotices} {
		if err := prune(ctx, before); err != nil {
			return err
		}
	}
	err := s.Write(ctx, func(tx *Tx) error {
		if err := exec(ctx, tx.db, "DELETE FROM deliveries WHERE noticed_at > 0 AND noticed_at < $1", millis(before)); err != nil {
			return err
		}
		return exec(ctx, tx.db, "UPDATE deliveries SET noticed_at = $1 WHERE noticed_at = 0", millis(tx.Now))
	})
	if err != nil {
		return err
	}
	for after := int64(0); ; {
		old, err := list[life.Request](ctx, s.db, `SELECT repo, id, data FROM requests
			WHERE id > $1 AND open = 0 AND unanswered = 0 AND decided_at < $2 AND data LIKE '%"output":%' ORDER BY id LIMIT $3`,
			after, millis(before), pruneBatch)
		if err != nil || len(old) == 0 {
			return err
		}
		if err := s.Write(ctx, func(tx *Tx) error { return tx.dropOutput(ctx, old) }); err != nil {
			return err
		}
		after = old[len(old)-1].ID
	}
}

func (tx *Tx) dropOutput(ctx context.Context, requests []life.Request) error {
	for _, seen := range requests {
		request, found, err := tx.Request(ctx, seen.Repo, seen.Key)
		if err != nil {
			return err
		}
		if !found {
			continue // its repository was renamed meanwhile
		}
		for i := range request.Findings {
			request.Findings[i].Output = ""
		}
		if request.Cause != nil {
			request.Cause.Output = ""
		}
		if err := tx.saveRequest(ctx, request); err != nil {
			return err
		}
	}
	return nil
}
