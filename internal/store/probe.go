package store

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"

	"github.com/pressly/goose/v3"
)

// Probed is what Probe finds.
type Probed struct {
	Schema int64 // zero: landbot has not used the database yet
	Known  int64 // the newest schema that this landbot knows
}

// Probe reads a database without creating, migrating or locking it, so a server may be using it.
// A SQLite file that does not exist is fs.ErrNotExist.
func Probe(ctx context.Context, postgresURL, dataDir string) (probed Probed, err error) {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return probed, err
	}
	if probed.Known, err = goose.NumericComponent(files[len(files)-1].Name()); err != nil {
		return probed, err
	}
	var pool *sql.DB
	migrated := "SELECT COUNT(*) > 0 FROM sqlite_master WHERE name = 'goose_db_version'"
	if postgresURL == "" {
		pool, err = peekSQLite(SQLitePath(dataDir))
	} else {
		migrated = "SELECT to_regclass('goose_db_version') IS NOT NULL"
		pool, err = openPostgres(postgresURL)
	}
	if err != nil {
		return probed, err
	}
	defer func() { _ = pool.Close() }()
	var used bool
	if err := pool.QueryRowContext(ctx, migrated).Scan(&used); err != nil || !used {
		return probed, err
	}
	if err := pool.QueryRowContext(ctx, "SELECT COALESCE(MAX(version_id), 0) FROM goose_db_version").Scan(&probed.Schema); err != nil {
		return probed, fmt.Errorf("read the schema's version: %w", err)
	}
	return probed, nil
}

func peekSQLite(path string) (*sql.DB, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	options := url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(5000)"}}
	// Even a reader would make the log's files, and leave them behind under its own user.
	if _, err := os.Stat(path + "-wal"); err != nil {
		options.Set("immutable", "1")
	}
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
}
