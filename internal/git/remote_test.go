package git

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestCredentialsReachTheServerAndNoArgvOrError(t *testing.T) {
	passwords := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		passwords <- password
		w.WriteHeader(http.StatusInternalServerError)
	}))
	defer server.Close()
	remote := ParseRemote(strings.Replace(server.URL, "://", "://bot:p%40ssword@", 1) + "/a.git")
	err := Open(testkit.NewGit(t).Dir).Fetch(t.Context(), remote, []string{"main"}, nil)
	call := remote.transfer("fetch", remote.URL)
	if shown := strings.Join(append(call.args, call.config...), " ") + err.Error(); strings.Contains(shown, "ssword") || <-passwords != "p@ssword" {
		t.Errorf("the password did not arrive, or shows in: %s", shown)
	}
}

func TestSwapTellsALostRaceFromARefusal(t *testing.T) {
	server, work := testkit.NewGit(t, "--bare"), testkit.NewGit(t)
	first, second, third := work.Commit("1", nil), work.Commit("2", nil), work.Commit("3", nil)
	work.Run("push", "-q", server.Dir, string(second)+":refs/heads/main")
	repo, remote := Open(work.Dir), Remote{URL: server.Dir}
	if err := repo.Swap(t.Context(), remote, "refs/heads/main", first, third); !errors.Is(err, ErrMoved) {
		t.Errorf("a swap from the wrong commit gave %v", err)
	}
	testkit.Must(t, os.WriteFile(filepath.Join(server.Dir, "hooks", "pre-receive"), []byte("#!/bin/sh\necho not today\nexit 1\n"), 0o755))
	rejected, is := errors.AsType[*RejectedError](repo.Swap(t.Context(), remote, "refs/heads/main", second, third))
	if !is || !strings.Contains(rejected.Reason, "not today") || server.ID("main") != second {
		t.Errorf("a declined swap gave %v", rejected)
	}
}

func TestRemoteRefsAreThoseThatMatch(t *testing.T) {
	server := testkit.NewGit(t)
	head := server.Commit("1", nil)
	server.Run("tag", "v1")
	repo := Open(testkit.NewGit(t).Dir)
	for pattern, want := range map[string]map[string]object.ID{"refs/tags/*": {"refs/tags/v1": head}, "refs/pull/*": nil} {
		got, err := repo.RemoteRefs(t.Context(), Remote{URL: server.Dir}, pattern)
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("%s gave %v (%v)", pattern, got, err)
		}
	}
	_, err := repo.RemoteRefs(t.Context(), Remote{URL: filepath.Join(server.Dir, "gone")}, "refs/*")
	if err == nil {
		t.Error("a remote that is gone reads as one without refs")
	}
}
