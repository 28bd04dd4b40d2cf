package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
)

// Table describes one of landbot's tables.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	// LastID is the highest id ever given out. Cursors may name it even after its row is pruned.
	LastID int64 `json:"last_id,omitempty"`

	serial string // the column that numbers the rows, if any
}

// Disposable reports whether the table is too large for a backup, and can be lost at little cost.
func (t Table) Disposable() bool { return t.Name == "archive" }

// LatestSchema is the version that this landbot's migrations lead to.
func LatestSchema() int64 {
	files, _ := migrations.ReadDir("migrations")
	return int64(len(files))
}

// layout lists the tables of a schema version, by running its migrations in memory. Asking the
// real database would also find the tables of whoever shares it.
func layout(ctx context.Context, schema int64) ([]Table, error) {
	if schema > LatestSchema() {
		return nil, fmt.Errorf("it has schema %d, and this landbot knows only up to %d: upgrade landbot", schema, LatestSchema())
	}
	pool, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer func() { _ = pool.Close() }()
	pool.SetMaxOpenConns(1) // each connection would be a database of its own
	if err := (&Store{pool: pool}).migrateTo(ctx, schema); err != nil {
		return nil, err
	}
	rows, err := pool.QueryContext(ctx, `SELECT t.name, json_group_array(c.name ORDER BY c.cid),
			max(CASE WHEN c.pk = 1 AND t.sql LIKE '%AUTOINCREMENT%' THEN c.name ELSE '' END)
		FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
		WHERE t.type = 'table' AND t.name NOT IN ('goose_db_version', 'sqlite_sequence') GROUP BY t.name ORDER BY t.name`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var tables []Table
	for rows.Next() {
		var (
			table   Table
			columns []byte
		)
		if err := rows.Scan(&table.Name, &columns, &table.serial); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(columns, &table.Columns); err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, rows.Err()
}

func (s *Store) migrateTo(ctx context.Context, schema int64) error {
	provider, err := s.migrator()
	if err == nil {
		_, err = provider.UpTo(ctx, schema)
	}
	return err
}
