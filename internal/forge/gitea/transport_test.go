package gitea_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
)

// behindProxy is a client whose requests a proxy answers in Gitea's place.
func behindProxy(t *testing.T, answer http.HandlerFunc) (*gitea.Forge, *atomic.Int64) {
	t.Helper()
	var requests atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		answer(w, r)
	}))
	t.Cleanup(proxy.Close)
	return offline(t, proxy.URL+"/git/", "s"), &requests
}

func TestOnlySelfAsksAndOnlyOnce(t *testing.T) {
	client, requests := behindProxy(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"login":"bot"}`) })
	remote := must(client.Repo("acme/x").Remote(t.Context()))(t)
	if !strings.HasSuffix(remote.URL, "/git/acme/x.git") || remote.Password != "the-token" || requests.Load() != 0 {
		t.Errorf("remote %s after %d requests", remote, requests.Load())
	}
	for range 2 {
		equal(t, "self", must(client.Self(t.Context()))(t), "bot")
	}
	equal(t, "requests", requests.Load(), 1)
}

func TestRateLimit(t *testing.T) {
	for header, wait := range map[string]time.Duration{
		"600": 10 * time.Minute, "": time.Minute, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat): time.Hour,
	} {
		client, requests := behindProxy(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		_, _ = client.Repo("acme/x").Pull(t.Context(), 1)
		err := client.Repo("acme/x").MarkMerged(t.Context(), 1, "abc")
		limit, ok := errors.AsType[*forge.RateLimitError](err)
		if !ok || (time.Until(limit.Until)-wait).Abs() > 30*time.Second || requests.Load() != 1 {
			t.Errorf("Retry-After %q: %v after %d requests", header, err, requests.Load())
		}
	}
}

func TestBrokenRepliesAreErrors(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the token went to another server") }))
	defer elsewhere.Close()
	for name, answer := range map[string]http.HandlerFunc{
		"an outage":    func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", http.StatusBadGateway) },
		"a login page": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"null items":   func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "[null]") },
		"the token, repeated": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"message":"no such token [sha: the-token]"}`, http.StatusUnauthorized)
		},
		"a redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+r.URL.Path, http.StatusFound)
		},
	} {
		client, _ := behindProxy(t, answer)
		repo := client.Repo("acme/x")
		_, pulls := repo.PullsSince(t.Context(), time.Time{})
		_, checks := repo.Checks(t.Context(), "abc")
		_, comments := repo.Comments(t.Context(), 1)
		_, write := repo.Comment(t.Context(), 1, "x")
		for _, err := range []error{pulls, checks, comments, write} {
			if err == nil || errors.Is(err, forge.ErrNotFound) || strings.Contains(err.Error(), "the-token") {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
