package store

import "context"

// Memo names a small document that is kept for each repository: a cursor, a gate's runs.
// The empty repository holds those of the whole server.
type Memo[T any] string

// Load reads the document. One that was never saved is its zero value.
func (m Memo[T]) Load(ctx context.Context, r Reader, repo string) (T, error) {
	value, _, err := one[T](ctx, r.db, "SELECT repo, 0, data FROM memos WHERE repo = $1 AND name = $2", repo, string(m))
	return value, err
}

// Put stores the document as part of a transaction.
func (m Memo[T]) Put(ctx context.Context, tx *Tx, repo string, value T) error {
	return put(ctx, tx.db, value, `INSERT INTO memos (repo, name, data) VALUES ($1, $2, $3)
		ON CONFLICT (repo, name) DO UPDATE SET data = excluded.data WHERE memos.data <> excluded.data`, repo, string(m))
}

// Save stores the document in a transaction of its own.
func (m Memo[T]) Save(ctx context.Context, s *Store, repo string, value T) error {
	return s.Write(ctx, func(tx *Tx) error { return m.Put(ctx, tx, repo, value) })
}

// All reads the document of every repository that has one.
func (m Memo[T]) All(ctx context.Context, r Reader) (map[string]T, error) {
	rows, err := list[memoRow[T]](ctx, r.db, `SELECT repo, 0, '{"value":' || data || '}' FROM memos WHERE name = $1`, string(m))
	all := make(map[string]T, len(rows))
	for _, row := range rows {
		all[row.repo] = row.Value
	}
	return all, err
}

type memoRow[T any] struct {
	repo  string
	Value T `json:"value"`
}

func (m *memoRow[T]) place(repo string, _ int64) { m.repo = repo }

// Of is the same kind of document, kept apart for one branch.
func (m Memo[T]) Of(branch string) Memo[T] { return m + Memo[T](":"+branch) }
