package github_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"landbot/internal/forge"
	"landbot/internal/forge/github"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

func TestEachKindOfServerHasItsAPIRoot(t *testing.T) {
	cfg := newScene(t, githubtest.Options{}).server.Config()
	for _, c := range []struct{ web, override, want string }{
		{"https://github.com", "", "https://api.github.com/app"},
		{"https://www.GitHub.com/", "", "https://api.github.com/app"},
		{"https://acme.ghe.com", "", "https://api.acme.ghe.com/app"},
		{"https://git.example.com:8443", "", "https://git.example.com:8443/api/v3/app"},
		{"https://github.com", "https://proxy.example.com/github/", "https://proxy.example.com/github/app"},
	} {
		cfg.URL, cfg.APIURL = c.web, c.override
		var asked []*http.Request
		client := must(github.New(cfg, roundTrip(func(request *http.Request) (*http.Response, error) {
			asked = append(asked, request)
			return nil, errors.New("no network in this test")
		})))(t)
		equal(t, "requests made by New", len(asked), 0)
		_, _ = client.Self(t.Context())
		equal(t, c.web, asked[0].URL.String(), c.want)

		var claims jwt.RegisteredClaims
		_, _, err := jwt.NewParser().ParseUnverified(strings.TrimPrefix(asked[0].Header.Get("Authorization"), "Bearer "), &claims)
		if err != nil || time.Since(claims.IssuedAt.Time) < time.Minute {
			t.Errorf("the JWT is not backdated by a minute: %v %v", claims.IssuedAt, err)
		}
	}
}

func TestBadCredentialsAreNamedAndNotRepeated(t *testing.T) {
	cfg := newScene(t, githubtest.Options{}).server.Config()
	cfg.AppID++
	wantOutage(t, failure(must(github.New(cfg, nil))(t).Repo("acme/any").OpenPulls(t.Context())), "401")
	cfg.PrivateKey = "hunter2"
	if _, err := github.New(cfg, nil); err == nil || !strings.Contains(err.Error(), "PEM") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a key that is none: %v", err)
	}
}

func TestOneTokenServesConcurrentCalls(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() { wantError(t, failure(s.repo.Pull(t.Context(), 1)), nil) })
	}
	calls.Wait()
	equal(t, "tokens minted", s.server.Counts().Writes, 1)
}

func TestRevokedTokenIsReplacedAndTheWriteHappensOnce(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	must(s.repo.Pull(t.Context(), 1))(t)
	s.server.ExpireTokens()
	must(s.repo.Comment(t.Context(), 1, "queued"))(t)
	equal(t, "comments", len(s.hosted.Comments(t, 1)), 1)
}

func TestRemoteNeverHandsOutATokenNearItsEnd(t *testing.T) {
	s := newScene(t, githubtest.Options{TokenLife: 5 * time.Minute})
	first, second := must(s.repo.Remote(t.Context()))(t), must(s.repo.Remote(t.Context()))(t)
	if first.Password == second.Password {
		t.Error("a token with five minutes left was used again")
	}
	equal(t, "remote", first.User+" "+first.URL, "x-access-token "+s.server.URL+"/"+s.hosted.Name()+".git")
}

func TestRepositoriesSpansInstallations(t *testing.T) {
	s := newScene(t, githubtest.Options{HourlyQuota: 5000})
	s.server.Install("globex")
	s.server.Install("dormant")
	other := s.server.NewRepoOf(t, "globex", forgetest.RepoOptions{})
	s.server.NewRepoOf(t, "dormant", forgetest.RepoOptions{})
	s.server.Suspend("dormant", true)
	s.server.NewRepoOf(t, acme, forgetest.RepoOptions{}).Archive()
	s.server.NewRepoOf(t, acme, forgetest.RepoOptions{}).Exclude(true)
	s.server.NewRepos(t, 100)

	all := must(s.forge.Repositories(t.Context()))(t)
	equal(t, "repositories", len(all), 102)
	equal(t, "the last", all[101].Name, other.Name())
	equal(t, "quota", s.forge.Quota(), map[string]int{acme: 4998, "globex": 4999})
	spent := s.cost(func() { must(s.forge.Repo(strings.ToUpper(other.Name())).OpenPulls(t.Context()))(t) })
	equal(t, "calls once the installation is known", spent.Calls, 1)
	equal(t, "repositories, from the cache", must(s.forge.Repositories(t.Context()))(t), all)
}

func TestLostWebhooksAboutInstallationsDoNoHarm(t *testing.T) {
	for name, change := range map[string]func(*scene){
		"reinstalled": func(s *scene) { s.server.Install(acme) },
		"transferred": func(s *scene) { s.server.Install("globex"); s.hosted.Transfer("globex") },
		"renamed":     func(s *scene) { s.hosted.Rename(t, "new-name") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, githubtest.Options{})
			must(s.repo.Pull(t.Context(), 1))(t)
			change(s)
			must(s.repo.Comment(t.Context(), 1, "a redirect must not turn this into a GET"))(t)
			equal(t, "comments", len(s.hosted.Comments(t, 1)), 1)
			equal(t, "head", must(s.repo.Pull(t.Context(), 1))(t).Head, s.head)
			testkit.NewGit(t).Run("fetch", "-q", s.gitURL(t), "refs/pull/1/head")
		})
	}
}

func TestSuspensionIsAnOutageAndRemovalIsNot(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	must(s.repo.Pull(t.Context(), 1))(t)
	s.server.Suspend(acme, true)
	wantOutage(t, failure(s.repo.Pull(t.Context(), 1)), "suspended")
	s.server.Suspend(acme, false)
	must(s.repo.Pull(t.Context(), 1))(t)
	s.hosted.Exclude(true)
	wantError(t, failure(s.repo.Pull(t.Context(), 1)), forge.ErrNotFound)
}

func TestTokenFollowsNoRedirectToAnotherServer(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer redirecting.Close()
	cfg := s.server.Config()
	cfg.URL = redirecting.URL
	wantOutage(t, failure(must(github.New(cfg, nil))(t).Self(t.Context())), "another server")
}

func TestTeamThatCannotBeReadIsNoAnswer(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	team := s.server.Team(t, "agents", alice)
	s.server.Grant(acme, "members", "")
	wantOutage(t, failure(s.forge.InTeam(t.Context(), team, bob)), "not accessible")
}

func TestATokenThatGitHubDoesNotKnowYetIsWaitedFor(t *testing.T) {
	// The first refusal is a 404, a 403 or a 401.
	for lag := 1; lag <= 3; lag++ {
		t.Run(fmt.Sprint(lag), func(t *testing.T) {
			s := newScene(t, githubtest.Options{TokenLag: lag})
			must(s.repo.Comment(t.Context(), 1, "queued"))(t)
			equal(t, "comments", len(s.hosted.Comments(t, 1)), 1)
			s.connect(t, nil)
			testkit.NewGit(t).Run("ls-remote", s.gitURL(t))
			s.connect(t, nil)
			wantError(t, failure(s.repo.Pull(t.Context(), 2)), forge.ErrNotFound)
		})
	}
}

func TestTheNextTokenIsMintedBeforeItIsNeeded(t *testing.T) {
	s := newScene(t, githubtest.Options{TokenLife: 13 * time.Minute})
	first := must(s.repo.Remote(t.Context()))(t)
	for range 3 {
		equal(t, "the token in use", must(s.repo.Remote(t.Context()))(t), first)
	}
	equal(t, "tokens minted", s.server.Counts().Writes, 2)
}
