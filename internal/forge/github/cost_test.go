package github_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

func poll(tb testing.TB, repo forge.Repo, cursor time.Time) (found int, now time.Time) {
	tb.Helper()
	ctx := context.Background()
	comments, now, err := repo.CommentsSince(ctx, cursor)
	testkit.Must(tb, err)
	return len(comments) + len(must(repo.PullsSince(ctx, cursor))(tb)) + len(must(repo.Issues(ctx, forge.IssueFilter{Since: cursor}))(tb)), now
}

func TestIdlePollIsThreeFreeCallsAndStillSeesChange(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for range 120 {
		s.hosted.OpenPull(t, alice, forgetest.PullOptions{Branch: "work"})
	}
	s.hosted.Age(time.Hour)
	cursor := time.Now().Add(-time.Minute)
	_, first := poll(t, s.repo, cursor)
	s.server.ExpireTokens()
	must(s.repo.Pull(t.Context(), 1))(t)
	equal(t, "quota for the first poll with a new token", s.cost(func() { poll(t, s.repo, cursor) }).Primary, 3)

	forgetest.Eventually(t, "GitHub's clock to move on in a 304", func() bool {
		var now time.Time
		equal(t, "an idle poll", s.cost(func() { _, now = poll(t, s.repo, cursor) }), githubtest.Counts{Calls: 3, Points: 3})
		return now.After(first)
	})
	s.hosted.Comment(t, alice, 7, "well within max-age")
	found, _ := poll(t, s.repo, cursor)
	equal(t, "the comment and its pull request", found, 2)
	found, _ = poll(t, s.repo, cursor)
	equal(t, "the same, from the cache", found, 2)
	equal(t, "all pull requests", len(must(s.repo.PullsSince(t.Context(), time.Time{}))(t)), 121)
}

func TestIdleRepositoriesLeaveMostPointsForWork(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for _, n := range []int{1, 200, 1000} {
		if points := float64(3*n) / s.forge.IdlePoll(n).Minutes(); points > 450 {
			t.Errorf("%d idle repositories spend %.0f of 900 points a minute", n, points)
		}
	}
}

func TestPageThatAppearsBehindAFullOneIsRead(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for i := range 100 {
		s.hosted.Comment(t, alice, 1, fmt.Sprint(i))
	}
	equal(t, "a full page", len(must(s.repo.Comments(t.Context(), 1))(t)), 100)
	s.hosted.Comment(t, alice, 1, "EPIC wc-3 CANCEL")
	for range 2 {
		equal(t, "and one more", len(must(s.repo.Comments(t.Context(), 1))(t)), 101)
	}
}

func TestNoMethodSpendsANeedlessCall(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	ctx := t.Context()
	s.hosted.Review(t, bob, 1, forge.Approved, "")
	s.hosted.AddStatus("ci[bot]", s.head, "test", "success")
	team := s.server.Team(t, "agents", alice)
	for name, c := range map[string]struct {
		calls, primary int
		do             func() error
	}{
		"Self":       {0, 0, func() error { return failure(s.forge.Self(ctx)) }},
		"Remote":     {0, 0, func() error { return failure(s.repo.Remote(ctx)) }},
		"InTeam":     {1, 0, func() error { return failure(s.forge.InTeam(ctx, team, bob)) }},
		"Pull":       {1, 0, func() error { return failure(s.repo.Pull(ctx, 1)) }},
		"Reviews":    {1, 0, func() error { return failure(s.repo.Reviews(ctx, 1)) }},
		"Checks":     {2, 0, func() error { return failure(s.repo.Checks(ctx, s.head)) }},
		"Protection": {2, 0, func() error { return failure(s.repo.Protection(ctx, "main")) }},
		"Comment":    {1, 1, func() error { return failure(s.repo.Comment(ctx, 1, "queued")) }},
		"SetStatus":  {1, 1, func() error { return s.repo.SetStatus(ctx, s.head, forge.Status{State: forge.Pending}) }},
	} {
		testkit.Must(t, c.do())
		spent := s.cost(func() { testkit.Must(t, c.do()) })
		equal(t, "calls and quota of a second "+name, [2]int{spent.Calls, spent.Primary}, [2]int{c.calls, c.primary})
	}
}

func TestBrokenReplyIsNeverAnEmptyList(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for _, body := range []string{"", "null", "<html>Sign in to the proxy</html>", `[{"type":`} {
		s.connect(t, roundTrip(func(request *http.Request) (*http.Response, error) {
			if !strings.Contains(request.URL.Path, "/rules/") {
				return http.DefaultTransport.RoundTrip(request)
			}
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
		}))
		wantOutage(t, failure(s.repo.Protection(t.Context(), "main")), "not what GitHub documents")
	}
}

func TestFailedWriteIsNotRepeated(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.hosted.Fail(githubtest.Fault{Method: http.MethodPost, Status: http.StatusBadGateway, AfterEffect: true})
	wantOutage(t, failure(s.repo.Comment(t.Context(), 1, "queued")), "502")
	equal(t, "comments", len(s.hosted.Comments(t, 1)), 1)
}

func TestPollFromTheVerySecondOfAChangeSeesIt(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	s.hosted.Comment(t, alice, s.hosted.OpenIssue(t, alice, "Brief", ""), "hello")
	s.hosted.Age(time.Hour)
	at := s.hosted.Comments(t, 2)[0].Updated
	comments, _, err := s.repo.CommentsSince(t.Context(), at)
	testkit.Must(t, err)
	equal(t, "comments of that second", len(comments), 1)
	equal(t, "issues of that second", len(must(s.repo.Issues(t.Context(), forge.IssueFilter{Since: at}))(t)), 1)
	found, _ := poll(t, s.repo, s.hosted.Issues(t)[0].Body.Updated.Add(time.Second))
	equal(t, "a second later", found, 0)
}
