package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/life"
)

// rowsPerInsert spares PostgreSQL a round trip for each row.
const rowsPerInsert = 50

// Rebuild makes a SQLite database in an empty folder from a snapshot of this schema or an older
// one, and takes it through the migrations since.
func Rebuild(ctx context.Context, folder string, snapshot Snapshot) (err error) {
	tables, err := layout(ctx, snapshot.Schema)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(tables, snapshot.Tables, func(a, b Table) bool { return a.Name == b.Name && slices.Equal(a.Columns, b.Columns) }) {
		return fmt.Errorf("its tables are not those of schema %d", snapshot.Schema)
	}
	for i := range tables {
		tables[i].LastID = snapshot.Tables[i].LastID
	}
	snapshot.Tables = tables
	s, err := connect("", folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := s.migrateTo(ctx, snapshot.Schema); err != nil {
		return err
	}
	if err := s.load(ctx, snapshot); err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	if err := s.Write(ctx, func(tx *Tx) error { return tx.doubtReplies(ctx) }); err != nil {
		return err
	}
	// Closing would do the same, but keep quiet about a full disk.
	return exec(ctx, s.pool, "PRAGMA wal_checkpoint(TRUNCATE)")
}

// doubtReplies has landbot look before it writes a first reply: it may have, since the snapshot.
func (tx *Tx) doubtReplies(ctx context.Context) error {
	requests, err := list[life.Request](ctx, tx.db, "SELECT repo, id, data FROM requests WHERE open = 1 OR unanswered = 1")
	for _, request := range requests {
		if err == nil && request.Reply.ID == 0 {
			request.Reply.Maybe = true
			err = tx.saveRequest(ctx, request)
		}
	}
	return err
}

// Import replaces all that PostgreSQL holds with a folder's rebuilt database, in one transaction.
func Import(ctx context.Context, postgresURL, folder string) error {
	s, err := Open(ctx, postgresURL, "")
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	return ReadSnapshot(ctx, "", folder, func(snapshot Snapshot) error { return s.load(ctx, snapshot) })
}

func (s *Store) load(ctx context.Context, snapshot Snapshot) error {
	return s.transact(ctx, writeLock, func(tx *sql.Tx) error {
		if s.postgres {
			if err := exec(ctx, tx, unhurried); err != nil {
				return err
			}
		}
		for _, table := range snapshot.Tables {
			if err := s.loadTable(ctx, tx, table, snapshot); err != nil {
				return fmt.Errorf("table %s: %w", table.Name, err)
			}
		}
		return nil
	})
}

func (s *Store) loadTable(ctx context.Context, tx *sql.Tx, table Table, snapshot Snapshot) error {
	if err := exec(ctx, tx, fmt.Sprintf("DELETE FROM %q", table.Name)); err != nil {
		return err
	}
	var batch []Row
	err := snapshot.Rows(table, func(row Row) error {
		if len(row) != len(table.Columns) {
			return fmt.Errorf("a row has %d values for %d columns", len(row), len(table.Columns))
		}
		batch = append(batch, row)
		if len(batch) < rowsPerInsert {
			return nil
		}
		defer func() { batch = batch[:0] }()
		return insertRows(ctx, tx, table, batch)
	})
	if err == nil && len(batch) > 0 {
		err = insertRows(ctx, tx, table, batch)
	}
	if err != nil || table.serial == "" {
		return err
	}
	var last int64
	if err := tx.QueryRowContext(ctx, fmt.Sprintf("SELECT coalesce(max(%q), 0) FROM %q", table.serial, table.Name)).Scan(&last); err != nil {
		return err
	}
	last = max(last, table.LastID)
	if s.postgres {
		// Unlike setval, this is undone if the transaction fails.
		return exec(ctx, tx, fmt.Sprintf("ALTER TABLE %q ALTER COLUMN %q RESTART WITH %d", table.Name, table.serial, last+1))
	}
	return exec(ctx, tx, fmt.Sprintf("DELETE FROM sqlite_sequence WHERE name = '%[1]s'; INSERT INTO sqlite_sequence VALUES ('%[1]s', %d)", table.Name, last))
}

func insertRows(ctx context.Context, tx *sql.Tx, table Table, rows []Row) error {
	tuples, places := make([]string, len(rows)), make([]string, len(table.Columns))
	for i := range rows {
		for j := range places {
			places[j] = fmt.Sprintf("$%d", i*len(places)+j+1)
		}
		tuples[i] = "(" + strings.Join(places, ", ") + ")"
	}
	return exec(ctx, tx, fmt.Sprintf("INSERT INTO %q (%s) VALUES %s", table.Name, table.columnList(), strings.Join(tuples, ", ")), slices.Concat(rows...)...)
}
