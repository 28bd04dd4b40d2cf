package supply

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"landbot/internal/git"
	"landbot/internal/git/lfs"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

const (
	token     = "landbots-token"
	attribute = "*.bin filter=lfs -text\n"
)

// forge is git's own HTTP server, with an LFS server as git-lfs's documents describe one. Only the
// repositories of the owner "open" may be read without the token. All share one store of objects.
type forge struct {
	*testing.T
	url      string
	store    *testkit.Git
	supplier *Supplier

	mu       sync.Mutex
	large    map[string]string // by OID
	linksTo  string
	answerOf map[string]http.HandlerFunc // by how a path starts
}

func newForge(t *testing.T) *forge {
	t.Parallel()
	f := &forge{T: t, store: testkit.NewGit(t, "--bare"), large: map[string]string{}, answerOf: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	f.url, f.linksTo = server.URL, server.URL
	f.supplier = &Supplier{Dir: t.TempDir(), Remote: func(context.Context) (git.Remote, error) {
		return git.Remote{URL: f.url + "/acme/app.git", User: "landbot", Password: token}, nil
	}}
	return f
}

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for prefix, answer := range f.answerOf {
		if strings.HasPrefix(r.URL.Path, prefix) {
			answer(w, r)
			return
		}
	}
	repo, rest, _ := strings.Cut(r.URL.Path, ".git/")
	_, password, _ := r.BasicAuth()
	switch {
	case password != token && !strings.HasPrefix(repo, "/open/"):
		w.WriteHeader(http.StatusUnauthorized)
	case rest == "info/lfs/objects/batch":
		f.batch(w, r, repo)
	case strings.HasPrefix(rest, "info/lfs/objects/"):
		fmt.Fprint(w, f.large[path.Base(rest)])
	default:
		r.URL.Path = "/" + rest
		program := f.store.Command("http-backend")
		(&cgi.Handler{Path: program.Path, Args: program.Args[1:], Stderr: io.Discard, Env: []string{"GIT_PROJECT_ROOT=" + f.store.Dir, "GIT_HTTP_EXPORT_ALL=1"}}).ServeHTTP(w, r)
	}
}

func (f *forge) batch(w http.ResponseWriter, r *http.Request, repo string) {
	var question struct{ Objects []lfs.Pointer }
	_ = json.NewDecoder(r.Body).Decode(&question)
	var answers []string
	for _, wanted := range question.Objects {
		answer := `"error": {"code": 404}`
		if _, found := f.large[wanted.OID]; found {
			answer = fmt.Sprintf(`"actions": {"download": {"href": "%s%s.git/info/lfs/objects/%s"}}`, f.linksTo, repo, wanted.OID)
		}
		answers = append(answers, fmt.Sprintf(`{"oid": %q, "size": %d, %s}`, wanted.OID, wanted.Size, answer))
	}
	fmt.Fprintf(w, `{"objects": [%s]}`, strings.Join(answers, ","))
}

func (f *forge) answer(prefix string, status int, location string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.answerOf[prefix] = func(w http.ResponseWriter, r *http.Request) {
		if location != "" {
			w.Header().Set("Location", location+strings.TrimPrefix(r.URL.RequestURI(), prefix))
		}
		w.WriteHeader(status)
	}
}

// elsewhere is a server that nothing may ask.
func (f *forge) elsewhere() string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { f.Errorf("another server got %s", r.URL) }))
	f.Cleanup(server.Close)
	return server.URL
}

func oidOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func pointerTo(content string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oidOf(content), len(content))
}

// upload stores an LFS object, and gives its pointer.
func (f *forge) upload(content string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.large[oidOf(content)] = content
	return pointerTo(content)
}

// sub is a submodule, as a file's content in commit. The URL may be followed by further settings.
func sub(url string, commit object.ID) string { return "\x00" + string(commit) + " " + url }

// commit stores a commit with one process.
func (f *forge) commit(files testkit.Files) object.ID {
	f.Helper()
	script, modules := "commit refs/heads/main\nmark :1\ncommitter a <a@example.invalid> 0 +0000\ndata 0\n", files[".gitmodules"]
	file := func(name, content string) {
		script += fmt.Sprintf("M 644 inline %s\ndata %d\n%s\n", name, len(content), content)
	}
	for name, content := range files {
		link, isLink := strings.CutPrefix(content, "\x00")
		if !isLink {
			file(name, content)
			continue
		}
		id, url, _ := strings.Cut(link, " ")
		script += fmt.Sprintf("M 160000 %s %s\n", id, name)
		modules += fmt.Sprintf("[submodule %q]\npath = %s\nurl = %s\n", name, name, url)
	}
	file(".gitmodules", modules)
	cmd := f.store.Command("fast-import", "--quiet", "--force")
	cmd.Stdin = strings.NewReader(script + "\nget-mark :1\n")
	out, err := cmd.Output()
	testkit.Must(f, err)
	return object.ID(strings.TrimSpace(string(out)))
}

func (f *forge) fill(tree, main object.ID) (*git.Checkout, []Gap, error) {
	f.Helper()
	repo := git.OpenPinned(f.store.Dir)
	checkout, err := repo.CheckOut(f.Context(), tree, f.TempDir())
	testkit.Must(f, err)
	gaps, err := f.supplier.Fill(f.Context(), checkout, repo, tree, main)
	return checkout, gaps, err
}

func read(checkout *git.Checkout, name string) string {
	content, _ := os.ReadFile(filepath.Join(checkout.Dir, name))
	return string(content)
}
