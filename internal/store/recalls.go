package store

import (
	"context"
	"slices"

	"landbot/internal/life"
)

// Recalls holds each repository's REVERT lines that have had no outcome yet, oldest first.
const Recalls Memo[[]life.Recall] = "recalls"

// SaveRecall stores a recall, in the place of any with its key.
func (tx *Tx) SaveRecall(ctx context.Context, repo string, recall life.Recall) error {
	return tx.editRecalls(ctx, repo, func(all []life.Recall) []life.Recall {
		at := slices.IndexFunc(all, func(other life.Recall) bool { return other.Key == recall.Key })
		if at < 0 {
			return append(all, recall)
		}
		all[at] = recall
		return all
	})
}

// EndRecall forgets a recall.
func (tx *Tx) EndRecall(ctx context.Context, repo, key string) error {
	return tx.editRecalls(ctx, repo, func(all []life.Recall) []life.Recall {
		return slices.DeleteFunc(all, func(recall life.Recall) bool { return recall.Key == key })
	})
}

func (tx *Tx) editRecalls(ctx context.Context, repo string, edit func([]life.Recall) []life.Recall) error {
	all, err := Recalls.Load(ctx, tx.Reader, repo)
	if err != nil {
		return err
	}
	return Recalls.Put(ctx, tx, repo, edit(all))
}
