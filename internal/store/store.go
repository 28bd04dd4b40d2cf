// Package store keeps requests, verdicts, deadlines, events, logs and reports, in SQLite or PostgreSQL.
// Git stays the truth about what landed, and the forge about pull requests.
//
// Every repo argument is owner/name in lower case.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"landbot/internal/life"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver
)

// Store is an open database.
type Store struct {
	Reader
	// Now dates events and changes of state.
	Now func() time.Time
	// Logged, if set, is told of each event that this process has committed.
	Logged func(life.Event)
	// LogLink says where the log with an id can be read. Until it is set, the id stands for that.
	LogLink func(id string) string

	pool     *sql.DB
	postgres bool
	writing  chan struct{} // SQLite's one writer; waiting here is fairer than in its busy handler
	inbox    inbox
}

// Reader reads, inside a transaction or outside of one.
type Reader struct{ db querier }

// Tx is a write transaction. Transactions run one at a time, across replicas too, so reading and
// then writing is safe, and events become visible in the order of their ids.
type Tx struct {
	Reader
	Now    time.Time
	logged []life.Event
}

// SQLitePath is where the default database is kept.
func SQLitePath(dataDir string) string { return filepath.Join(dataDir, "landbot.db") }

// Open connects to the PostgreSQL at postgresURL or, if that is empty, opens SQLite in dataDir.
// It migrates the schema.
func Open(ctx context.Context, postgresURL, dataDir string) (*Store, error) {
	s, err := connect(postgresURL, dataDir)
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// connect is Open without the migrations.
func connect(postgresURL, dataDir string) (*Store, error) {
	s := &Store{Now: time.Now, LogLink: func(id string) string { return id }, postgres: postgresURL != "", writing: make(chan struct{}, 1)}
	var err error
	if s.postgres {
		s.pool, err = openPostgres(postgresURL)
	} else {
		s.pool, err = openSQLite(dataDir)
	}
	if err != nil {
		return nil, err
	}
	s.db = s.pool
	return s, nil
}

func openSQLite(dataDir string) (*sql.DB, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	location := url.URL{Scheme: "file", OmitHost: true, Path: SQLitePath(dataDir), RawQuery: url.Values{
		"_txlock": {"immediate"},
		// FULL: a webhook that was answered must survive a power cut.
		"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)"},
	}.Encode()}
	pool, err := sql.Open("sqlite", location.String())
	if err == nil {
		pool.SetMaxOpenConns(4)
		pool.SetMaxIdleConns(4)
	}
	return pool, err
}

func openPostgres(location string) (*sql.DB, error) {
	settings, err := pgx.ParseConfig(location)
	if err != nil {
		return nil, errors.New("database is not a valid PostgreSQL URL") // pgx would quote it
	}
	// A replica that freezes inside a transaction must not keep the others from writing.
	settings.RuntimeParams["idle_in_transaction_session_timeout"] = "4s"
	if settings.ConnectTimeout == 0 {
		settings.ConnectTimeout = 5 * time.Second
	}
	pool := stdlib.OpenDB(*settings)
	pool.SetMaxOpenConns(10)
	pool.SetMaxIdleConns(10)
	return pool, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.pool.Close() }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.PingContext(ctx) }

// These advisory locks put PostgreSQL's transactions in single file, so ids become visible in
// their order. Webhooks have a file of their own, and wait for no other write.
const (
	writeLock = 0x6c616e64626f74 + iota
	inboxLock
)

// Write runs change in a transaction. change must do no other I/O, and read only through tx.
func (s *Store) Write(ctx context.Context, change func(tx *Tx) error) error {
	var written *Tx
	err := s.transact(ctx, writeLock, func(tx *sql.Tx) error {
		written = &Tx{Reader: Reader{tx}, Now: s.Now()}
		return change(written)
	})
	if err == nil && s.Logged != nil {
		for _, event := range written.logged {
			s.Logged(event)
		}
	}
	return err
}

func (s *Store) transact(ctx context.Context, lock int64, change func(*sql.Tx) error) error {
	if !s.postgres {
		select {
		case s.writing <- struct{}{}:
			defer func() { <-s.writing }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	tx, err := s.pool.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("database: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	if s.postgres {
		if err := exec(ctx, tx, "SELECT pg_advisory_xact_lock($1)", lock); err != nil {
			return err
		}
	}
	if err := change(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("database: %w", err)
	}
	return nil
}
