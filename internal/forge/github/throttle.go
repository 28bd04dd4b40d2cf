package github

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"landbot/internal/forge"
)

const (
	maxInFlight    = 8 // for one installation; GitHub allows 100
	maxRedirects   = 3
	maxReplyBytes  = 32 << 20 // a page of 100 comments, each of the greatest length
	requestTimeout = 30 * time.Second
)

// turns is a semaphore that gives up with its context.
type turns chan struct{}

func (t turns) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turns) release() { <-t }

// throttle carries the requests that share one set of GitHub's rate limits. Its replies are wholly in
// memory, so dropping one leaks nothing.
type throttle struct {
	next     http.RoundTripper
	limits   limits
	inFlight turns
	writing  turns // GitHub asks that writes go one at a time
}

func newThrottle(next http.RoundTripper) *throttle {
	return &throttle{next: next, inFlight: make(turns, maxInFlight), writing: make(turns, 1)}
}

func defaultTransport() http.RoundTripper {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: 2 * maxInFlight, IdleConnTimeout: time.Minute,
	}
}

func (t *throttle) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if request.Method != http.MethodGet {
		if err := t.writing.take(ctx); err != nil {
			return nil, err
		}
		defer t.writing.release()
	}
	if err := t.inFlight.take(ctx); err != nil {
		return nil, err
	}
	defer t.inFlight.release()
	if err := t.limits.admit(time.Now(), createsContent(request)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	reply, err := t.follow(request.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, reply.Body, maxReplyBytes))
	_ = reply.Body.Close()
	if err != nil {
		return nil, fmt.Errorf("read GitHub's reply: %w", err)
	}
	reply.Body, reply.Request = io.NopCloser(bytes.NewReader(body)), request
	if err := t.limits.observe(time.Now(), reply.StatusCode, reply.Header, body); err != nil {
		return nil, err
	}
	// go-github would keep a second account of the limits from these, and refuse with its own errors.
	reply.Header.Del("X-Ratelimit-Remaining")
	reply.Header.Del("X-Ratelimit-Reset")
	return reply, nil
}

// follow takes the redirects of a renamed repository. net/http would turn a redirected POST into
// a GET, and so report a write that never happened.
func (t *throttle) follow(request *http.Request) (*http.Response, error) {
	for range maxRedirects + 1 {
		reply, err := t.next.RoundTrip(request)
		if err != nil || reply.StatusCode/100 != 3 || reply.StatusCode == http.StatusNotModified {
			return reply, err
		}
		_ = reply.Body.Close()
		target, err := request.URL.Parse(reply.Header.Get("Location"))
		if err != nil || target.Scheme != request.URL.Scheme || target.Host != request.URL.Host {
			return nil, fmt.Errorf("%w: %s redirects to another server, which must not see landbot's token; check the forge's url and api_url",
				forge.ErrRedirect, request.URL.Host)
		}
		if request, err = replay(request); err != nil {
			return nil, err
		}
		request.URL = target
	}
	return nil, fmt.Errorf("%w: more than %d redirects", forge.ErrRedirect, maxRedirects)
}

// replay copies a request, with its body at the start.
func replay(request *http.Request) (*http.Request, error) {
	again := request.Clone(request.Context())
	if request.GetBody == nil {
		return again, nil
	}
	var err error
	again.Body, err = request.GetBody()
	return again, err
}
