package operations

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"landbot/internal/server/admin"
	"landbot/internal/server/status"
)

// StatusOptions say which epics to list, and how.
type StatusOptions struct {
	Repo, State, Search string
	Limit               int // zero: all
	JSON, TSV           bool
}

// Status prints where the repositories and epics stand. Remarks on the list go to notes.
func Status(ctx context.Context, out, notes io.Writer, client admin.Client, o StatusOptions) error {
	found, err := readStatus(ctx, client, status.Query{Repo: o.Repo, State: o.State, Search: o.Search}, o.Limit)
	if err != nil {
		return err
	}
	if o.JSON {
		return json.NewEncoder(out).Encode(found)
	}
	if found.More {
		defer fmt.Fprintln(notes, "There are more epics; --limit 0 lists them all.")
	}
	if o.TSV {
		return admin.TSV(out, found.Epics)
	}
	return admin.Table(out, found)
}

// readStatus joins as many pages as it takes to list limit epics; zero is all.
func readStatus(ctx context.Context, client admin.Client, query status.Query, limit int) (status.Status, error) {
	if limit < 0 {
		return status.Status{}, errors.New("--limit must not be negative")
	}
	query.Page, query.PerPage = 1, min(cmp.Or(limit, status.MaxPerPage), status.MaxPerPage)
	all, err := client.Status(ctx, query)
	for err == nil && all.More && (limit == 0 || len(all.Epics) < limit) {
		query.Page++
		var next status.Status
		next, err = client.Status(ctx, query)
		all.Epics, all.More = append(all.Epics, next.Epics...), next.More
	}
	if limit > 0 && len(all.Epics) > limit {
		all.Epics, all.More = all.Epics[:limit], true
	}
	return all, err
}
