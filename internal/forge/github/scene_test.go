package github_test

import (
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/github"
	"landbot/internal/git/object"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

const (
	alice, bob = forgetest.Alice, forgetest.Bob
	acme       = forgetest.Org
)

func TestConformance(t *testing.T) {
	t.Parallel()
	server := githubtest.New(t, githubtest.Options{})
	forgetest.Conformance(t, server, func(cfg config.Forge) (forge.Forge, error) { return github.New(cfg, nil) })
}

func TestContributor(t *testing.T) {
	t.Parallel()
	server := githubtest.New(t, githubtest.Options{})
	forgetest.Contributing(t, server, server.Token, func(name string, token config.Secret) (forge.Contributor, error) {
		return github.Contribute(server.URL, name, token, nil)
	})
}

// scene is a GitHub of its own, with a repository whose pull request 1 is by alice.
type scene struct {
	server *githubtest.Server
	hosted *githubtest.Repo
	forge  *github.Forge
	repo   forge.Repo
	head   object.ID
}

func newScene(t *testing.T, options githubtest.Options) *scene {
	t.Helper()
	t.Parallel()
	s := &scene{server: githubtest.New(t, options)}
	s.hosted = s.server.NewRepoOf(t, acme, forgetest.RepoOptions{})
	s.head = s.hosted.Import(t, alice,
		githubtest.Commit{Branch: "main", Files: testkit.Files{"README": "hello\n"}},
		githubtest.Commit{Branch: "work", From: "main", Files: testkit.Files{"work": "done\n"}})[1]
	s.hosted.OpenPull(t, alice, forgetest.PullOptions{Branch: "work"})
	s.connect(t, nil)
	return s
}

func (s *scene) connect(t *testing.T, transport http.RoundTripper) {
	s.forge = must(github.New(s.server.Config(), transport))(t)
	s.repo = s.forge.Repo(s.hosted.Name())
}

// gitURL holds the App's credentials.
func (s *scene) gitURL(t *testing.T) string {
	remote := must(s.repo.Remote(t.Context()))(t)
	location := must(url.Parse(remote.URL))(t)
	location.User = url.UserPassword(remote.User, remote.Password)
	return location.String()
}

func (s *scene) cost(do func()) githubtest.Counts {
	before := s.server.Counts()
	do()
	return s.server.Counts().Since(before)
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		testkit.Must(tb, err)
		return value
	}
}

func failure[T any](_ T, err error) error { return err }

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func wantError(tb testing.TB, got, want error) {
	tb.Helper()
	if !errors.Is(got, want) {
		tb.Errorf("got error %v, want %v", got, want)
	}
}

// wantOutage wants an error that callers will retry, rather than take for "it is gone".
func wantOutage(tb testing.TB, err error, says string) {
	tb.Helper()
	if err == nil || errors.Is(err, forge.ErrNotFound) || !strings.Contains(err.Error(), says) {
		tb.Errorf("got error %v, want one that says %q and is not ErrNotFound", err, says)
	}
}
