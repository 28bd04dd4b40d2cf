package main

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"landbot/test/githubtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestWaitPrintsAndExitsAsCheckDoes(t *testing.T) {
	t.Parallel()
	hub := githubtest.New(t, githubtest.Options{})
	w := world.New(t, world.Options{Host: hub})
	token := filepath.Join(w.Dir, "token")
	wait := func(code int, url string, args ...string) string {
		t.Helper()
		return operate(t, w, code, append([]string{"wait", "--token-file", token, "--interval", "100ms", "--timeout", "90s", url}, args...)...)
	}
	good, stray := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", testkit.Files{"vault/policy": "mine\n"}))
	testkit.Must(t, os.WriteFile(token, []byte("wrong"), 0o600))
	w.WantWords(wait(exitError, good.URL), "does not accept the token")
	w.WantWords(wait(exitError, "wc-1"), "pull request's URL")
	testkit.Must(t, os.WriteFile(token, []byte("\ufeff"+hub.Token(world.Alice)+"\r\n"), 0o600))
	w.WantWords(wait(exitError, good.URL+"99"), "does not exist")
	w.WantWords(wait(exitWaiting, good.URL, "--timeout", "2s"), "no READY line yet")

	w.Ready(good)
	w.Ready(stray)
	faulty := w.HostedRepo.(*githubtest.Repo)
	faulty.Fail(githubtest.Fault{Path: "/comments", Status: http.StatusBadGateway, Times: 2})
	faulty.Fail(githubtest.Fault{Path: "/comments", Status: http.StatusForbidden, RetryAfter: time.Second})
	w.WantWords(wait(exitWaiting, good.URL, "--timeout", "4s", "--json"), "502", "rate limited", `"verdict":"waiting"`)

	w.Serve()
	w.WantWords(wait(exitRefused, stray.URL+"/files"), "vault/policy", "EPIC wc-2 REFUSED "+string(stray.SHA)+" scope")
	w.WantWords(wait(exitOK, good.URL, "--json"), `"verdict":"landed"`, `"merge":"`+string(w.WantLanded(good)))
	w.Ready(good)
	w.WantWords(wait(exitAlreadyLanded, good.URL, "--bot", githubtest.AppSlug), "already")
}
