package github_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
)

func limitedUntil(t *testing.T, err error) time.Time {
	t.Helper()
	limit, ok := errors.AsType[*forge.RateLimitError](err)
	if !ok {
		t.Fatalf("got %v, want a rate limit", err)
	}
	return limit.Until
}

func TestRateLimitHoldsOnlyItsInstallation(t *testing.T) {
	for name, c := range map[string]struct {
		fault githubtest.Fault
		wait  time.Duration
	}{
		"403, retry-after": {githubtest.Fault{Status: 403, RetryAfter: 5 * time.Minute}, 5 * time.Minute},
		"429, retry-after": {githubtest.Fault{Status: 429, RetryAfter: 5 * time.Minute}, 5 * time.Minute},
		"403, reset":       {githubtest.Fault{Status: 403, ResetAfter: 20 * time.Minute}, 20 * time.Minute},
		"429, reset":       {githubtest.Fault{Status: 429, ResetAfter: 20 * time.Minute}, 20 * time.Minute},
		"403, no time":     {githubtest.Fault{Status: 403}, time.Minute},
		"429, no time":     {githubtest.Fault{Status: 429, Message: "Slow down"}, time.Minute},
		"422, too quickly": {githubtest.Fault{Status: 422, Message: "was submitted too quickly"}, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, githubtest.Options{})
			s.server.Install("globex")
			other := s.server.NewRepoOf(t, "globex", forgetest.RepoOptions{})
			c.fault.Method = http.MethodPost
			s.hosted.Fail(c.fault)
			began := time.Now()
			until := limitedUntil(t, failure(s.repo.Comment(t.Context(), 1, "queued")))
			if until.Before(began.Add(c.wait-2*time.Second)) || until.After(time.Now().Add(c.wait+2*time.Second)) {
				t.Errorf("waits %v, want %v", until.Sub(began), c.wait)
			}
			spent := s.cost(func() { equal(t, "until", limitedUntil(t, failure(s.repo.Pull(t.Context(), 1))), until) })
			equal(t, "calls while limited", spent.Calls, 0)
			must(s.forge.Repo(other.Name()).OpenPulls(t.Context()))(t)
		})
	}
}

func TestWorkGoesOnAfterTheLimit(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.hosted.Fail(githubtest.Fault{Method: http.MethodPost, Status: 429, RetryAfter: time.Second})
	time.Sleep(time.Until(limitedUntil(t, failure(s.repo.Comment(t.Context(), 1, "queued")))))
	must(s.repo.Comment(t.Context(), 1, "queued"))(t)
	equal(t, "comments", len(s.hosted.Comments(t, 1)), 1)
}

func TestLastOfTheQuotaIsUsedAndNoMoreIsAsked(t *testing.T) {
	s := newScene(t, githubtest.Options{HourlyQuota: 1})
	must(s.repo.Pull(t.Context(), 1))(t)
	spent := s.cost(func() { limitedUntil(t, failure(s.repo.OpenPulls(t.Context()))) })
	equal(t, "calls without quota", spent.Calls, 0)
}

func TestMissingPermissionIsNoRateLimit(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.server.Grant(acme, "issues", "read")
	wantOutage(t, failure(s.repo.Comment(t.Context(), 1, "queued")), "not accessible")
	must(s.repo.Pull(t.Context(), 1))(t)
}

func TestBurstOfRepliesDelaysNoRead(t *testing.T) {
	s := newScene(t, githubtest.Options{SkipValidation: true})
	for range 80 {
		must(s.repo.Comment(t.Context(), 1, "queued"))(t)
	}
	limitedUntil(t, failure(s.repo.Comment(t.Context(), 1, "one too many")))
	equal(t, "comments", len(must(s.repo.Comments(t.Context(), 1))(t)), 80)
}
