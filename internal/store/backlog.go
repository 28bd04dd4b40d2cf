package store

import "context"

// Backlog has an entry for each repository with waiting webhooks. Its number changes when they do.
func (r Reader) Backlog(ctx context.Context) (map[string]int64, error) {
	rows, err := list[memoRow[int64]](ctx, r.db, `SELECT repo, 0, '{"value":' || SUM(id) || '}' FROM deliveries GROUP BY repo`)
	backlog := make(map[string]int64, len(rows))
	for _, row := range rows {
		backlog[row.repo] = row.Value
	}
	return backlog, err
}
