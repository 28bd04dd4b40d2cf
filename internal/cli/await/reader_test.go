package await

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

func readerOf(t *testing.T, url string, token config.Secret) *reader {
	t.Helper()
	pull, err := ParseURL(url)
	testkit.Must(t, err)
	api, err := pull.visit(token, nil)
	testkit.Must(t, err)
	return &reader{Pull: pull, api: api}
}

func TestAFailureIsToldInAWorkersTerms(t *testing.T) {
	for _, reply := range []struct {
		status        int
		header, value string
		want          string
	}{
		{status: http.StatusUnauthorized, want: "the forge does not accept the token (401)"},
		{status: http.StatusForbidden, want: "the pull request does not exist, or the token may not read it (403)"},
		{status: http.StatusNotFound, want: "the pull request does not exist, or the token may not read it (404)"},
		{status: http.StatusRequestTimeout, want: "the forge answers 408"},
		{status: http.StatusBadGateway, want: "the forge answers 502"},
		{status: http.StatusTooManyRequests, want: "rate limited by the forge until "},
		{http.StatusForbidden, "Retry-After", "5", "rate limited by the forge until "},
		{http.StatusFound, "Location", "/acme/toy", errElsewhere.Error()},
		{status: http.StatusOK, want: "HOST does not answer like a forge's API"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if reply.header != "" {
				w.Header().Set(reply.header, reply.value)
			}
			w.WriteHeader(reply.status)
			fmt.Fprint(w, "<html>", request.Header.Get("Authorization"))
		}))
		for _, path := range []string{"/acme/toy/pulls/1", "/acme/toy/pull/1"} {
			_, err := readerOf(t, server.URL+path, "hush").thread(t.Context())
			got := strings.Replace(fmt.Sprint(err), server.Listener.Addr().String(), "HOST", 1)
			if !strings.HasPrefix(got, reply.want) || strings.Contains(got, "hush") {
				t.Errorf("%d at %s: got %q, want %q", reply.status, path, got, reply.want)
			}
		}
		server.Close()
	}
}

func TestNoTokenIsNoHeader(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header["Authorization"] != nil {
			t.Errorf("%s came with %q", request.URL, request.Header["Authorization"])
		}
		http.NotFound(w, request)
	}))
	defer server.Close()
	for _, path := range []string{"/acme/toy/pulls/1", "/acme/toy/pull/1"} {
		_, err := readerOf(t, server.URL+path, "").thread(t.Context())
		if !errors.Is(err, denied{http.StatusNotFound}) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// reviewed opens a pull request that has an objection and some comments, and returns its URL.
func reviewed(t *testing.T, repo forgetest.HostedRepo, comments int) string {
	t.Helper()
	git := testkit.NewGit(t)
	git.Commit("start", nil)
	git.Run("checkout", "-q", "-b", "work")
	git.Commit("work", testkit.Files{"work": "done\n"})
	git.Run("push", "-q", repo.CloneURL(forgetest.Alice), "main", "work")
	number, url := repo.OpenPull(t, forgetest.Alice, forgetest.PullOptions{Branch: "work"})
	repo.Review(t, forgetest.Stranger, number, forge.ChangesRequested, "no")
	for range comments {
		repo.Comment(t, forgetest.Bob, number, "remark")
	}
	return url
}

func wantTexts(t *testing.T, r *reader, want int) {
	t.Helper()
	got, err := r.thread(t.Context())
	if err != nil || len(got.texts) != want {
		t.Fatalf("got %d texts and %v, want %d", len(got.texts), err, want)
	}
}

func TestAPublicRepositoryOnGiteaNeedsNoToken(t *testing.T) {
	t.Parallel()
	url := reviewed(t, giteatest.Shared(t).NewRepo(t, forgetest.RepoOptions{}), 1)
	wantTexts(t, readerOf(t, url, ""), 3)
}

func TestALongThreadOnGitHubIsReadWholeAndThenForFree(t *testing.T) {
	t.Parallel()
	hub := githubtest.New(t, githubtest.Options{})
	repo := hub.NewRepoOf(t, forgetest.Org, forgetest.RepoOptions{})
	r := readerOf(t, reviewed(t, repo, 130), config.Secret(hub.Token(forgetest.Stranger)))
	// GitHub tells only a writer what others may do.
	repo.Fail(githubtest.Fault{Path: "/permission", Status: http.StatusForbidden, Message: "Must have push access"})
	wantTexts(t, r, 132)
	before := hub.Counts()
	wantTexts(t, r, 132)
	spent := hub.Counts().Since(before)
	if spent.Primary != 0 {
		t.Errorf("a second look cost %+v", spent)
	}
}
