package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

// FeedFilter picks events from the log of all repositories. A zero field picks all.
type FeedFilter struct {
	After int64
	Repo  string
	Epic  protocol.EpicID
	Kinds []life.EventKind
	Limit int  // required
	Last  bool // the newest Limit, not the oldest
}

// Feed lists events, oldest first.
func (r Reader) Feed(ctx context.Context, filter FeedFilter) ([]life.Event, error) {
	var args []any
	bind := func(value any) string {
		args = append(args, value)
		return fmt.Sprint("$", len(args))
	}
	query := "SELECT repo, id, data FROM events WHERE id > " + bind(filter.After)
	if filter.Repo != "" {
		query += " AND repo = " + bind(filter.Repo)
	}
	if filter.Epic != "" {
		query += " AND epic = " + bind(filter.Epic.Key())
	}
	if len(filter.Kinds) > 0 {
		var kinds []string
		for _, kind := range filter.Kinds {
			kinds = append(kinds, bind(string(kind)))
		}
		query += " AND kind IN (" + strings.Join(kinds, ", ") + ")"
	}
	query += " ORDER BY id"
	if filter.Last {
		query += " DESC"
	}
	query += " LIMIT " + bind(filter.Limit)
	events, err := list[life.Event](ctx, r.db, query, args...)
	if filter.Last {
		slices.Reverse(events)
	}
	return events, err
}

// FeedEnd is the id of the newest event, or zero.
func (r Reader) FeedEnd(ctx context.Context) (int64, error) {
	newest, _, err := one[life.Event](ctx, r.db, "SELECT repo, id, '{}' FROM events ORDER BY id DESC LIMIT 1")
	return newest.ID, err
}
