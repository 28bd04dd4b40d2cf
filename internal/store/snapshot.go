package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// Row holds a table's values in the order of its columns: each an int64, float64, string, bool or nil.
// A disposable table also holds []byte.
type Row []any

// Snapshot is all that a database held at one moment, in a form that suits both kinds.
type Snapshot struct {
	Schema int64
	Tables []Table
	// Rows visits a table's rows, until visit fails.
	Rows func(table Table, visit func(Row) error) error
}

// ErrNoDatabase means that landbot has never run on the database.
var ErrNoDatabase = errors.New("there is no database yet")

// ReadSnapshot lends use a snapshot. It changes nothing, not even an old schema, and holds up no writer.
func ReadSnapshot(ctx context.Context, postgresURL, dataDir string, use func(Snapshot) error) error {
	if _, err := os.Stat(SQLitePath(dataDir)); postgresURL == "" && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w in %s", ErrNoDatabase, dataDir)
	}
	s, err := connect(postgresURL, dataDir)
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	tx, err := s.pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return fmt.Errorf("database: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	snapshot, err := s.describe(ctx, tx)
	if err != nil {
		return fmt.Errorf("database: %w", err)
	}
	if snapshot.Schema == 0 {
		return ErrNoDatabase
	}
	snapshot.Rows = func(table Table, visit func(Row) error) error { return readRows(ctx, tx, table, visit) }
	return use(snapshot)
}

// unhurried lifts the time limits that suit a server's short transactions.
const unhurried = "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0"

func (s *Store) describe(ctx context.Context, tx *sql.Tx) (snapshot Snapshot, err error) {
	migrated := "SELECT count(*) > 0 FROM sqlite_schema WHERE name = 'goose_db_version'"
	if s.postgres {
		migrated = "SELECT to_regclass('goose_db_version') IS NOT NULL"
		if _, err := tx.ExecContext(ctx, unhurried); err != nil {
			return snapshot, err
		}
	}
	var found bool
	if err := tx.QueryRowContext(ctx, migrated).Scan(&found); err != nil || !found {
		return snapshot, err
	}
	err = tx.QueryRowContext(ctx, "SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&snapshot.Schema)
	if err != nil || snapshot.Schema == 0 {
		return snapshot, err
	}
	if snapshot.Tables, err = layout(ctx, snapshot.Schema); err != nil {
		return snapshot, err
	}
	for i, table := range snapshot.Tables {
		if table.serial == "" {
			continue
		}
		query := fmt.Sprintf("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = '%s'", table.Name)
		if s.postgres {
			var sequence string
			if err := tx.QueryRowContext(ctx, "SELECT pg_get_serial_sequence($1, $2)", table.Name, table.serial).Scan(&sequence); err != nil {
				return snapshot, err
			}
			query = "SELECT last_value - (NOT is_called)::int FROM " + sequence
		}
		if err := tx.QueryRowContext(ctx, query).Scan(&snapshot.Tables[i].LastID); err != nil {
			return snapshot, err
		}
	}
	return snapshot, nil
}

func (t Table) columnList() string { return `"` + strings.Join(t.Columns, `", "`) + `"` }

func readRows(ctx context.Context, tx *sql.Tx, table Table, visit func(Row) error) error {
	rows, err := tx.QueryContext(ctx, fmt.Sprintf("SELECT %s FROM %q", table.columnList(), table.Name))
	if err != nil {
		return fmt.Errorf("database: %w", err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		row, places := make(Row, len(table.Columns)), make([]any, len(table.Columns))
		for i := range row {
			places[i] = &row[i]
		}
		if err := rows.Scan(places...); err != nil {
			return fmt.Errorf("database: %w", err)
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}
