package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"landbot/internal/life"
)

// querier is a pool or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// placed is a row's value that wants to know its repository and id, which data leaves out.
type placed interface{ place(repo string, id int64) }

func place[T any](value *T, repo string, id int64) {
	switch row := any(value).(type) {
	case placed:
		row.place(repo, id)
	case *life.Request:
		row.Repo, row.ID = repo, id
	case *life.Event:
		row.Repo, row.ID = repo, id
	case *life.Epic:
		row.Repo = repo
	}
}

// list runs a query whose columns are repo, id (or 0) and data.
func list[T any](ctx context.Context, db querier, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("database: %w", err)
	}
	defer func() { _ = rows.Close() }()
	var values []T
	for rows.Next() {
		var (
			repo  string
			id    int64
			data  []byte
			value T
		)
		if err := rows.Scan(&repo, &id, &data); err != nil {
			return nil, fmt.Errorf("database: %w", err)
		}
		if err := json.Unmarshal(data, &value); err != nil {
			return nil, fmt.Errorf("database: a stored %T: %w", value, err)
		}
		place(&value, repo, id)
		values = append(values, value)
	}
	return values, rows.Err()
}

// one is list for a query that finds at most one row.
func one[T any](ctx context.Context, db querier, query string, args ...any) (value T, found bool, err error) {
	values, err := list[T](ctx, db, query, args...)
	if len(values) == 0 {
		return value, false, err
	}
	return values[0], true, nil
}

// put runs a statement whose last parameter is value, as JSON.
func put[T any](ctx context.Context, db querier, value T, statement string, args ...any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return exec(ctx, db, statement, append(args, string(data))...)
}

func exec(ctx context.Context, db querier, statement string, args ...any) error {
	if _, err := db.ExecContext(ctx, statement, args...); err != nil {
		return fmt.Errorf("database: %w", err)
	}
	return nil
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
