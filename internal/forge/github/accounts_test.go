package github_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"landbot/internal/forge"
	"landbot/test/githubtest"
)

func TestAnAccountIsLookedUpAgainForFree(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	const login = "helper[bot]"
	lookUp := func() {
		equal(t, "account", must(s.forge.Account(t.Context(), login))(t), forge.Account{Login: login, ID: s.server.AccountID(t, login)})
	}
	lookUp()
	equal(t, "cost", s.cost(lookUp), githubtest.Counts{Calls: 1, Points: 1})
}

func TestALostInstallationIsNoMissingAccount(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	want := must(s.forge.Account(t.Context(), alice))(t)
	s.server.Uninstall(acme)
	wantOutage(t, failure(s.forge.Account(t.Context(), alice)), "not installed")
	s.server.Install("other")
	equal(t, "through another installation", must(s.forge.Account(t.Context(), alice))(t), want)
}

func TestAnIssueThatWasMovedIsGone(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	number := s.hosted.OpenIssue(t, alice, "Brief", "")
	s.connect(t, roundTrip(func(request *http.Request) (*http.Response, error) {
		reply, err := http.DefaultTransport.RoundTrip(request)
		if err != nil || !strings.Contains(request.URL.Path, "/issues/") {
			return reply, err
		}
		body, err := io.ReadAll(reply.Body)
		_ = reply.Body.Close()
		reply.Body = io.NopCloser(strings.NewReader(strings.ReplaceAll(string(body), s.hosted.Name(), acme+"/elsewhere")))
		return reply, err
	}))
	wantError(t, failure(s.repo.Issue(t.Context(), number)), forge.ErrNotFound)
}
