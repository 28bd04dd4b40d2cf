package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"landbot/internal/config"
	"landbot/internal/server/status"
)

const callTimeout = 30 * time.Second

// ErrNoServer means that nothing answered like landbot.
var ErrNoServer = errors.New("no landbot answers")

// Client calls a running landbot.
type Client struct {
	URL   string
	Token config.Secret // may be empty, for reads on loopback
}

// URLOf is where this machine reaches a server that listens on admin_listen.
func URLOf(listen string) string {
	if host, port, err := net.SplitHostPort(listen); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		listen = net.JoinHostPort("127.0.0.1", port) // Go listens on both families
	}
	return "http://" + listen
}

// The token goes to the admin port and nowhere else: through no proxy, and after no redirect.
var direct = &http.Client{
	Transport:     &http.Transport{DialContext: (&net.Dialer{Timeout: 5 * time.Second}).DialContext, ResponseHeaderTimeout: callTimeout},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// open returns the body of a 200. Any other answer of the API is an *Error.
func (c Client) open(ctx context.Context, method, route string, query url.Values, body []byte) (io.ReadCloser, error) {
	location := strings.TrimRight(c.URL, "/") + "/api/v1/" + route + "?" + query.Encode()
	request, err := http.NewRequestWithContext(ctx, method, location, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+string(c.Token))
	}
	reply, err := direct.Do(request)
	if err != nil {
		return nil, c.noServer(errors.Unwrap(err))
	}
	isJSON := strings.Contains(reply.Header.Get("Content-Type"), "json")
	if reply.StatusCode == http.StatusOK && isJSON {
		return reply.Body, nil
	}
	defer func() { _ = reply.Body.Close() }()
	refused := &Error{Status: reply.StatusCode}
	if json.NewDecoder(io.LimitReader(reply.Body, MaxBodyBytes)).Decode(refused) != nil || refused.Message == "" {
		return nil, c.noServer(fmt.Errorf("something else does, with %d", reply.StatusCode))
	}
	return nil, refused
}

func (c Client) noServer(cause error) error {
	return fmt.Errorf("%w at %s (%w)", ErrNoServer, c.URL, cause)
}

func call[T any](ctx context.Context, c Client, method, route string, query url.Values, body []byte) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reply, err := c.open(ctx, method, route, query, body)
	if err != nil {
		return answer, err
	}
	defer func() { _ = reply.Close() }()
	if err := json.NewDecoder(reply).Decode(&answer); err != nil {
		return answer, c.noServer(err)
	}
	return answer, nil
}

func post[Answer, Order any](ctx context.Context, c Client, route string, order Order) (answer Answer, err error) {
	body, err := json.Marshal(order)
	if err != nil {
		return answer, err
	}
	return call[Answer](ctx, c, http.MethodPost, route, nil, body)
}

// Status reads one page of the status.
func (c Client) Status(ctx context.Context, query status.Query) (status.Status, error) {
	values := url.Values{"repo": {query.Repo}, "state": {query.State}, "page": {strconv.Itoa(query.Page)}, "per_page": {strconv.Itoa(query.PerPage)}}
	if query.Search != "" { // an earlier server would refuse the name
		values.Set("q", query.Search)
	}
	return call[status.Status](ctx, c, http.MethodGet, "status", values, nil)
}

// Why reads why an epic stands where it does. An empty repo means all.
func (c Client) Why(ctx context.Context, repo, epic string) (status.Explanation, error) {
	return call[status.Explanation](ctx, c, http.MethodGet, "why", url.Values{"repo": {repo}, "epic": {epic}}, nil)
}

// Pause stops landings.
func (c Client) Pause(ctx context.Context, order Pause) (Paused, error) {
	return post[Paused](ctx, c, "pause", order)
}

// Resume lets landings go on.
func (c Client) Resume(ctx context.Context, order Resume) (Resumed, error) {
	return post[Resumed](ctx, c, "resume", order)
}

// Cancel withdraws an epic's open READY.
func (c Client) Cancel(ctx context.Context, order Cancel) (Cancelled, error) {
	return post[Cancelled](ctx, c, "cancel", order)
}
