package server

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/protocol"
	"landbot/internal/server/admin"
	"landbot/internal/store"
)

const (
	defaultEvents = 100
	// followEvery is how often the store is asked: another replica may have written the next event.
	followEvery = 250 * time.Millisecond
	// stalledAfter ends a stream whose reader takes nothing.
	stalledAfter = time.Minute
)

func (a Admin) eventFilter(ctx context.Context, query url.Values) (filter store.FeedFilter, err error) {
	after, afterErr := number(query, "after", math.MaxInt64)
	limit, limitErr := number(query, "limit", admin.MaxEvents)
	last, lastErr := number(query, "last", admin.MaxEvents)
	if err := cmp.Or(afterErr, limitErr, lastErr); err != nil {
		return filter, err
	}
	if last > 0 && limit > 0 {
		return filter, refusal(http.StatusBadRequest, "give limit or last, not both")
	}
	filter = store.FeedFilter{After: after, Limit: int(cmp.Or(last, limit, defaultEvents)), Last: last > 0}
	if given := query.Get("epic"); given != "" {
		var valid bool
		if filter.Epic, valid = protocol.ParseEpicID(given); !valid {
			return filter, refusal(http.StatusBadRequest, "epic must be an epic's id, such as wc-3")
		}
	}
	for name := range strings.FieldsFuncSeq(strings.ToLower(query.Get("kind")), func(r rune) bool { return r == ',' || r == ' ' }) {
		kind := life.EventKind(name)
		if !slices.Contains(admin.EventKinds, kind) {
			return filter, refusal(http.StatusBadRequest, "kind %.40q is not one of %v", name, admin.EventKinds)
		}
		if !slices.Contains(filter.Kinds, kind) {
			filter.Kinds = append(filter.Kinds, kind)
		}
	}
	filter.Repo, err = a.oneRepo(ctx, query.Get("repo"))
	return filter, err
}

// events answers one page of the log as JSON Lines; with follow, it goes on from there.
func (a Admin) events(w http.ResponseWriter, r *http.Request) error {
	query, err := parameters(r, "after", "limit", "last", "repo", "epic", "kind", "follow")
	if err != nil {
		return err
	}
	follow, err := strconv.ParseBool(cmp.Or(query.Get("follow"), strconv.FormatBool(query.Has("follow"))))
	if err != nil {
		return refusal(http.StatusBadRequest, "follow must be true or false")
	}
	ctx := r.Context()
	filter, err := a.eventFilter(ctx, query)
	if err != nil {
		return err
	}
	events, err := a.nextEvents(ctx, &filter)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the stream back
	for send(w, events) && follow && r.Method == http.MethodGet {
		if len(events) == 0 {
			select {
			case <-ctx.Done():
			case <-time.After(followEvery):
			}
		}
		if events, err = a.nextEvents(ctx, &filter); err != nil {
			logging.Error(a.Log, "follow the event log", logging.Tag(logging.CodeStore, err))
			break
		}
	}
	return nil
}

// nextEvents reads a page and moves the filter past it, and past all that did not match.
func (a Admin) nextEvents(ctx context.Context, filter *store.FeedFilter) ([]life.Event, error) {
	end, err := a.Store.FeedEnd(ctx)
	if err != nil || end <= filter.After {
		filter.Last = false
		return nil, err
	}
	events, err := a.Store.Feed(ctx, *filter)
	if len(events) > 0 {
		end = events[len(events)-1].ID
	}
	filter.After, filter.Last = end, false
	return events, err
}

// send reports whether the reader is still there.
func send(w http.ResponseWriter, events []life.Event) bool {
	control, encoder := http.NewResponseController(w), json.NewEncoder(w)
	_ = control.SetWriteDeadline(time.Now().Add(stalledAfter))
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	for _, event := range events {
		if encoder.Encode(event) != nil {
			return false
		}
	}
	return control.Flush() == nil
}
