package store

import (
	"context"

	"landbot/internal/store/flakes"
)

// Flakes holds each repository's flaky tests. Read them through flakes.Sum, which forgets the old ones.
const Flakes Memo[[]flakes.Flake] = "flakes"

// AddFlakes counts sightings.
func (tx *Tx) AddFlakes(ctx context.Context, repo string, seen []flakes.Flake) error {
	if len(seen) == 0 {
		return nil
	}
	kept, err := Flakes.Load(ctx, tx.Reader, repo)
	if err != nil {
		return err
	}
	return Flakes.Put(ctx, tx, repo, flakes.Sum(tx.Now, kept, seen))
}
