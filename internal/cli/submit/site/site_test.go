package site

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func shown(sites []Site) (text string) {
	for _, site := range sites {
		text += fmt.Sprintf("%s %s;", site.Server.String(), site.Repo)
	}
	return text
}

func TestRemoteTellsTheForge(t *testing.T) {
	for remote, want := range map[string]string{
		"https://me:token@Git.example.com/a/b.git":  "https://git.example.com a/b;",
		"http://git.example.com:3000/gitea/a/b/":    "http://git.example.com:3000/gitea a/b;",
		"git@git.example.com:a/b.git":               "https://git.example.com a/b;",
		"ssh://git@git.example.com:2222/a/b":        "https://git.example.com a/b;",
		"ssh://git@ssh.github.com:443/a/b.git":      "https://github.com a/b;",
		"http://www.github.com/a/b":                 "https://github.com a/b;",
		"git@alias:a/b https://git.example.com/a/b": "https://git.example.com a/b;",
		"/srv/git/a/b.git":                          "",
		"../b":                                      "",
	} {
		if got := shown(OfRemotes(strings.Fields(remote)...)); got != want {
			t.Errorf("%s: got %q", remote, got)
		}
	}
}

func TestURLIsARepositoryOrAForge(t *testing.T) {
	for text, want := range map[string]string{
		"git.example.com":                         "https://git.example.com ;",
		"<https://git.example.com/a/b/pulls/4>\r": "https://git.example.com a/b;https://git.example.com/a/b ;",
		"git@git.example.com:a/b.git":             "https://git.example.com a/b;",
		"ftp://git.example.com":                   "",
	} {
		sites, err := OfURL(text)
		if got := shown(sites); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q (%v)", text, got, err)
		}
	}
}

func TestServerThatShowsNoKindIsTakenForNone(t *testing.T) {
	for status, words := range map[int]string{http.StatusOK: "neither Gitea nor GitHub", http.StatusBadGateway: "(502)", http.StatusFound: "redirects to /login"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if status == http.StatusFound {
				w.Header().Set("Location", "/login")
			}
			w.WriteHeader(status)
		}))
		_, err := Identify(t.Context(), OfRemotes(server.URL+"/a/b"))
		server.Close()
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%d: got %v", status, err)
		}
	}
}
