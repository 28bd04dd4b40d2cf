package store

import (
	"context"
	"slices"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

// Text reads what is known of a text. Of an unknown one, that is the zero Text.
func (r Reader) Text(ctx context.Context, repo, source string) (life.Heard, error) {
	text, _, err := one[life.Heard](ctx, r.db, "SELECT repo, 0, data FROM texts WHERE repo = $1 AND source = $2", repo, source)
	return text, err
}

// SaveText stores what is known of a text.
func (tx *Tx) SaveText(ctx context.Context, repo, source string, text life.Heard) error {
	return put(ctx, tx.db, text, `INSERT INTO texts (repo, source, data) VALUES ($1, $2, $3)
		ON CONFLICT (repo, source) DO UPDATE SET data = excluded.data`, repo, source)
}

// Lines lists an epic's lines, oldest first.
func (r Reader) Lines(ctx context.Context, repo string, epic protocol.EpicID) ([]life.Line, error) {
	lines, err := list[life.Line](ctx, r.db, "SELECT repo, 0, data FROM lines WHERE repo = $1 AND epic = $2", repo, epic.Key())
	slices.SortFunc(lines, func(a, b life.Line) int { return a.Said.Compare(b.Said) })
	return lines, err
}

func (tx *Tx) saveLines(ctx context.Context, repo string, lines []life.Line, revoked []string) error {
	for _, line := range lines {
		err := put(ctx, tx.db, line, `INSERT INTO lines (repo, key, epic, data) VALUES ($1, $2, $3, $4)
			ON CONFLICT (repo, key) DO UPDATE SET data = excluded.data`, repo, line.Key, line.Epic.Key())
		if err != nil {
			return err
		}
	}
	for _, key := range revoked {
		if err := exec(ctx, tx.db, "DELETE FROM lines WHERE repo = $1 AND key = $2", repo, key); err != nil {
			return err
		}
	}
	return nil
}
