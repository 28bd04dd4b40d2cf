package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
)

const (
	maxPageSize = 100
	userAgent   = "landbot"
)

// client calls the REST API under one identity.
type client struct {
	rest  *gh.Client
	pages *pageCache
	scope string // sets apart cached pages that one URL does not
}

func (f *Forge) client(scope string, transport http.RoundTripper) client {
	return client{rest: restClient(f.api, transport), pages: f.pages, scope: scope}
}

func restClient(api *url.URL, transport http.RoundTripper) *gh.Client {
	rest := gh.NewClient(&http.Client{Transport: transport})
	rest.BaseURL, rest.UserAgent = api, userAgent
	return rest
}

// batch is what is kept of one page.
type batch[T any] struct {
	Items []T
	Sent  int  // how many items GitHub sent
	Last  bool // later pages are of no use
}

// each keeps every item of a page that is a JSON array.
func each[Wire, T any](convert func(Wire) T) func([]Wire) batch[T] {
	return some(func(item Wire) (T, bool) { return convert(item), true })
}

// some keeps the items that convert accepts.
func some[Wire, T any](convert func(Wire) (T, bool)) func([]Wire) batch[T] {
	return func(page []Wire) batch[T] {
		kept := batch[T]{Sent: len(page)}
		for _, item := range page {
			if converted, ok := convert(item); ok {
				kept.Items = append(kept.Items, converted)
			}
		}
		return kept
	}
}

// get reads one object. A path must always be read with the same convert, whose result is cached.
func get[Wire, T any](ctx context.Context, c client, path string, convert func(Wire) T) (T, error) {
	read, err := readPage(ctx, c, path, "", 0, func(reply Wire) batch[T] {
		return batch[T]{Items: []T{convert(reply)}, Last: true}
	})
	if err != nil {
		var none T
		return none, err
	}
	return read.Items[0], nil
}

// list reads every page.
func list[Wire, T any](ctx context.Context, c client, path string, query url.Values, keep func(Wire) batch[T]) ([]T, error) {
	items, _, err := listAt(ctx, c, path, query, keep)
	return items, err
}

// listAt is list that also tells GitHub's clock before the first page was read.
func listAt[Wire, T any](ctx context.Context, c client, path string, query url.Values, keep func(Wire) batch[T]) ([]T, time.Time, error) {
	var items []T
	var clock time.Time
	seen := map[string]bool{}
	for next := withPageSize(query, maxPageSize); next != ""; {
		if seen[next] {
			return nil, clock, fmt.Errorf("the pages of %s go round in a circle", path)
		}
		seen[next] = true
		read, err := readPage(ctx, c, path, next, maxPageSize, keep)
		if err != nil {
			return nil, clock, err
		}
		if clock.IsZero() {
			clock = read.clock
		}
		items, next = append(items, read.Items...), read.next
	}
	return items, clock, nil
}

func withPageSize(query url.Values, size int) string {
	sized := url.Values{"per_page": {strconv.Itoa(size)}}
	maps.Copy(sized, query)
	return sized.Encode()
}

type page[T any] struct {
	batch[T]
	next  string
	clock time.Time // zero if GitHub sent no Date
}

// readPage makes one conditional request.
func readPage[Wire, T any](ctx context.Context, c client, path, query string, size int, keep func(Wire) batch[T]) (page[T], error) {
	var read page[T]
	if query != "" {
		path += "?" + query
	}
	request, err := c.rest.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return read, err
	}
	key := c.scope + " " + path
	cached, isCached := c.pages.get(key)
	if isCached {
		request.Header.Set("If-None-Match", cached.etag)
	}
	asked := time.Now()
	reply, err := c.rest.BareDo(ctx, request)
	unchanged := isCached && statusOf(err) == http.StatusNotModified
	if err != nil && !unchanged {
		return read, translate(err)
	}
	if date, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
		read.clock = date.Add(-time.Since(asked)).Truncate(time.Second) // Date is stamped after the read
	}
	if unchanged {
		read.next = cached.next
		return read, json.Unmarshal(cached.value, &read.batch)
	}
	defer func() { _ = reply.Body.Close() }()
	// go-github's Do would take an empty reply for an empty list: no rules, no objections.
	var wire *Wire
	if err := json.NewDecoder(reply.Body).Decode(&wire); err != nil || wire == nil {
		return read, errors.Join(fmt.Errorf("GET %s: the reply is empty or not what GitHub documents", path), err)
	}
	read.batch = keep(*wire)
	if !read.Last {
		read.next = nextQuery(reply.Header)
	}
	// A full last page keeps its ETag when a further page appears, and a 304 need not say so.
	if read.Last || read.next != "" || read.Sent < size {
		value, err := json.Marshal(read.batch)
		if err != nil {
			return read, err
		}
		c.pages.put(key, cachedPage{etag: reply.Header.Get("ETag"), next: read.next, value: value})
	}
	return read, nil
}

var nextLink = regexp.MustCompile(`<[^<>?]*\?([^<>]*)>;\s*rel="next"`)

// nextQuery takes only the query of the next page's link, be it a number or a cursor: behind a
// proxy, the link's host is not the one to ask.
func nextQuery(header http.Header) string {
	for _, links := range header.Values("Link") {
		if match := nextLink.FindStringSubmatch(links); match != nil {
			return match[1]
		}
	}
	return ""
}

// send makes a request for which go-github has no fitting method.
func (c client) send(ctx context.Context, method, path string, body any) error {
	request, err := c.rest.NewRequest(method, path, body)
	if err != nil {
		return err
	}
	_, err = c.rest.Do(ctx, request, nil)
	return translate(err)
}

// translate gives an error the meaning that package forge has for it.
func translate(err error) error {
	if limit, ok := errors.AsType[*forge.RateLimitError](err); ok {
		return limit
	}
	status := statusOf(err)
	if status == http.StatusNotFound || status == http.StatusGone {
		err = fmt.Errorf("%w: %w", forge.ErrNotFound, err)
	}
	if status >= http.StatusBadRequest {
		return &forge.StatusError{Code: status, Err: err}
	}
	return err
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

func messageOf(err error) string {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return refusal.Message
	}
	return ""
}

// distinct drops the repeats that a list shows when it changes between two pages.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeat := seen[key(item)]
		seen[key(item)] = true
		return repeat
	})
}
