package git

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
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

func TestNoRuleOfTheMachineSendsOurCredentialsWorkElsewhere(t *testing.T) {
	var asked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.WriteHeader(http.StatusInternalServerError)
	}))
	defer server.Close()
	remote := Remote{URL: server.URL + "/a.git", User: "bot", Password: "secret"}
	for _, rule := range []string{"pushInsteadOf", "insteadOf"} {
		elsewhere, work := testkit.NewGit(t, "--bare"), testkit.NewGit(t)
		work.Run("config", "url."+elsewhere.Dir+"."+rule, remote.URL)
		asked.Store(0)
		err := Open(work.Dir).SetRefs(t.Context(), remote, map[string]object.ID{"refs/heads/main": work.Commit("1", nil)})
		if err == nil || asked.Load() == 0 || elsewhere.Run("for-each-ref") != "" {
			t.Errorf("under %s the push gave %v, after %d requests to its own URL", rule, err, asked.Load())
		}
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
