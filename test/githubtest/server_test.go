package githubtest

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/test/forgetest"
	"landbot/test/testkit"
)

func TestRequestsOutsideTheContractAreReported(t *testing.T) {
	testkit.OutsideData(t, "github/rest-subset.json")
	s := New(t, Options{})
	repo := s.NewRepo(t, forgetest.RepoOptions{})
	for _, c := range []struct{ method, path, body string }{
		{"GET", "/pulls?state=merged", ""}, {"GET", "/pulls?since=2020-01-01T00:00:00Z", ""},
		{"POST", "/labels", `{"name": 7}`}, {"GET", "/invented", ""},
	} {
		request, err := http.NewRequest(c.method, s.URL+apiPrefix+"/repos/"+repo.Name()+c.path, strings.NewReader(c.body))
		testkit.Must(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + s.Token(Admin)}, "Content-Type": {"application/json"}}
		reply, err := http.DefaultClient.Do(request)
		testkit.Must(t, err)
		testkit.Must(t, reply.Body.Close())
		if violations := s.Violations(); len(violations) != 1 {
			t.Errorf("%v: %q", c, violations)
		}
	}
}

func TestGitKeepsToRightsAndHooks(t *testing.T) {
	s := New(t, Options{SkipValidation: true})
	repo := s.NewRepo(t, forgetest.RepoOptions{SHA256: true})
	git := testkit.NewGit(t, "--object-format=sha256")
	git.Commit("start", testkit.Files{"README": rand.Text()})
	git.Run("push", "-q", repo.CloneURL(forgetest.Alice), "main")
	git.Commit("work", testkit.Files{"work": "done"})
	git.Run("push", "-q", repo.CloneURL("renovate[bot]"), "main:work")
	number, _ := repo.OpenPull(t, forgetest.Alice, forgetest.PullOptions{Branch: "work"})
	for user, refspec := range map[string]string{forgetest.Stranger: "main", forgetest.Alice: "main:refs/pull/9/head"} {
		if _, err := git.Try("push", repo.CloneURL(user), refspec); err == nil {
			t.Errorf("%s could push %s", user, refspec)
		}
	}

	hook := filepath.Join(repo.GitDir(), "hooks", "pre-receive")
	testkit.Must(t, os.WriteFile(hook, []byte("#!/bin/sh\necho \"not you, $GITHUB_USER_LOGIN\" >&2\nexit 1\n"), 0o755))
	if out, _ := git.Try("push", repo.CloneURL(forgetest.Bob), "main"); !strings.Contains(out, "not you, bob") {
		t.Errorf("a push past the hook: %s", out)
	}
	if err := repo.PressMerge(t, forgetest.Carol, number); err == nil || !strings.Contains(err.Error(), "not you, carol") {
		t.Errorf("the merge button past the hook: %v", err)
	}
	testkit.Must(t, os.Remove(hook))
	testkit.Must(t, repo.PressMerge(t, forgetest.Carol, number))
	if !repo.Pull(t, number).Merged {
		t.Error("the pull request is not shown as merged")
	}
}
