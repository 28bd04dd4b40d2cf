package admin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const reconnectAfter = 500 * time.Millisecond

// EventQuery picks events. A zero field picks all.
type EventQuery struct {
	Repo, Epic string
	Kinds      []string
	After      int64
	Last       int // start so many before the end
}

// Events copies the log to out as JSON Lines.
func (c Client) Events(ctx context.Context, query EventQuery, out io.Writer) error {
	for {
		copied, err := c.copyEvents(ctx, &query, false, out)
		if err != nil || copied < MaxEvents {
			return err
		}
	}
}

// Follow is Events, and then each new event until ctx ends. It outlasts a restart of the server,
// and neither skips nor repeats an event. lost is told once of each such break.
func (c Client) Follow(ctx context.Context, query EventQuery, out io.Writer, lost func()) error {
	// Only a server that has answered once is waited for.
	_, err := c.copyEvents(ctx, &query, false, out)
	for connected := true; err == nil && ctx.Err() == nil; {
		_, err = c.copyEvents(ctx, &query, true, out)
		refused, isRefusal := errors.AsType[*Error](err)
		away := errors.Is(err, ErrNoServer) || isRefusal && refused.Status >= http.StatusInternalServerError
		if err != nil && !away || ctx.Err() != nil {
			break
		}
		if away && connected {
			lost()
		}
		connected, err = !away, nil
		select {
		case <-ctx.Done():
		case <-time.After(reconnectAfter):
		}
	}
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}

// copyEvents makes one request, and moves the query past each whole event that it copied.
func (c Client) copyEvents(ctx context.Context, query *EventQuery, follow bool, out io.Writer) (copied int, err error) {
	values := url.Values{
		"repo": {query.Repo}, "epic": {query.Epic}, "kind": {strings.Join(query.Kinds, ",")},
		"after": {strconv.FormatInt(query.After, 10)}, "follow": {strconv.FormatBool(follow)},
	}
	if query.Last != 0 {
		values.Set("last", strconv.Itoa(query.Last))
	} else {
		values.Set("limit", strconv.Itoa(MaxEvents))
	}
	reply, err := c.open(ctx, http.MethodGet, "events", values, nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = reply.Close() }()
	query.Last = 0
	for decoder := json.NewDecoder(reply); ; copied++ {
		// Passed on as it came, so that a newer server's fields survive.
		var line json.RawMessage
		var event struct{ ID int64 }
		if err = decoder.Decode(&line); errors.Is(err, io.EOF) {
			return copied, nil
		} else if err == nil {
			err = json.Unmarshal(line, &event)
		}
		if err != nil {
			return copied, c.noServer(err)
		}
		if _, err := fmt.Fprintf(out, "%s\n", line); err != nil {
			return copied, err
		}
		query.After = event.ID
	}
}
