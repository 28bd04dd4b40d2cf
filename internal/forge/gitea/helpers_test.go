package gitea_test

import (
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/internal/git/object"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/testkit"
)

const (
	admin    = giteatest.Admin
	bot      = giteatest.Bot
	alice    = forgetest.Alice
	bob      = forgetest.Bob
	carol    = forgetest.Carol
	dave     = forgetest.Dave
	stranger = forgetest.Stranger
)

type body = giteatest.JSON

// tap counts requests, and lets a test step in before each.
type tap struct {
	requests atomic.Int64
	before   func(*http.Request)
	rewrite  *strings.Replacer // of replies
}

func (t *tap) RoundTrip(request *http.Request) (*http.Response, error) {
	t.requests.Add(1)
	if t.before != nil {
		t.before(request)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || t.rewrite == nil {
		return response, err
	}
	reply, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(strings.NewReader(t.rewrite.Replace(string(reply))))
	return response, err
}

// capPages acts as a Gitea whose admin has lowered MAX_RESPONSE_ITEMS.
func capPages(request *http.Request) {
	query := request.URL.Query()
	query.Set("limit", "2")
	request.URL.RawQuery = query.Encode()
}

// project is a repository with Gitea's own settings, a main, and landbot's client on it.
type project struct {
	*giteatest.Repo
	t      *testing.T
	server *giteatest.Server
	git    *testkit.Git
	tap    *tap
	forge  *gitea.Forge
	client forge.Repo
}

func newProject(t *testing.T, branches ...string) *project {
	t.Helper()
	return newProjectIn(t, forgetest.Org, branches...)
}

func newProjectIn(t *testing.T, org string, branches ...string) *project {
	t.Helper()
	server := giteatest.Shared(t)
	p := &project{Repo: server.NewPlainRepo(t, org, forgetest.RepoOptions{}), t: t, server: server, git: testkit.NewGit(t), tap: &tap{}}
	p.forge = must(gitea.New(server.Config(), p.tap))(t)
	p.client = p.forge.Repo(p.Name())
	p.git.Commit("start", nil)
	for _, branch := range branches {
		p.git.Run("checkout", "-q", "-b", branch, "main")
		p.git.Commit(branch, testkit.Files{branch + ".txt": branch})
	}
	p.git.Run(append([]string{"push", "-q", p.CloneURL(admin), "main"}, branches...)...)
	forgetest.Eventually(t, "the first push to show", func() bool {
		var repo struct{ Empty bool }
		p.Call(t, admin, "GET", "", nil, &repo)
		return !repo.Empty
	})
	return p
}

func (p *project) open(branch, text string) int {
	p.t.Helper()
	number, _ := p.OpenPull(p.t, alice, forgetest.PullOptions{Branch: branch, Body: text})
	return number
}

func (p *project) land(branch string) object.ID {
	p.git.Run("checkout", "-q", "main")
	p.git.Run("merge", "-q", "--no-ff", "-m", "Merge", branch)
	p.git.Run("push", "-q", p.CloneURL(bot), "main")
	return p.git.ID("HEAD")
}

// withToken is a client that differs from landbot's in its token.
func (p *project) withToken(token string) *gitea.Forge {
	cfg := p.server.Config()
	cfg.Token = config.Secret(token)
	return must(gitea.New(cfg, nil))(p.t)
}

// cost is the number of requests that do makes.
func (p *project) cost(do func()) int {
	before := p.tap.requests.Load()
	do()
	return int(p.tap.requests.Load() - before)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		testkit.Must(tb, err)
		return value
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
