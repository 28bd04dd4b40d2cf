package githubtest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

const gitConfig = `[core]
	bare = true
	fsync = none
[gc]
	auto = 0
[receive]
	autoGC = false
	hideRefs = refs/pull/
[uploadpack]
	allowAnySHA1InWant = true
	allowFilter = true
`

func branchRef(branch string) string { return "refs/heads/" + branch }

// initGit lays out a bare repository by hand: a thousand runs of git init would take seconds.
func (r *Repo) initGit(sha256 bool) error {
	config := gitConfig
	if sha256 {
		config += "[core]\n\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = sha256\n"
	}
	for _, folder := range []string{"objects", "refs", "hooks"} {
		if err := os.MkdirAll(filepath.Join(r.dir, folder), 0o755); err != nil {
			return err
		}
	}
	return cmp.Or(r.writeFile("config", config), r.writeFile("HEAD", "ref: refs/heads/main\n"))
}

func (r *Repo) writeFile(name, content string) error {
	path := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path+".lock", []byte(content), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".lock", path)
}

func (r *Repo) writePullRef(i *item) error {
	return r.writeFile(fmt.Sprintf("refs/pull/%d/head", i.number), string(i.pull.head)+"\n")
}

func (s *Server) gitEnv(user string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + filepath.Join(s.dir, "gitconfig"),
		"GITHUB_USER_LOGIN=" + user, "GIT_AUTHOR_NAME=" + user, "GIT_AUTHOR_EMAIL=user@example.invalid",
		"GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=noreply@example.invalid",
	}
}

func (r *Repo) git(user, input string, args ...string) (string, error) {
	cmd := exec.Command(r.server.gitProgram, append([]string{"--git-dir", r.dir}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.dir, r.server.gitEnv(user), strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s%s", args[0], err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func (s *Server) serveGit(w http.ResponseWriter, request *http.Request) {
	name, rest, _ := strings.Cut(request.URL.Path[1:], ".git/")
	r, user, status := s.admitGit(request, name, rest == "git-receive-pack" || request.URL.Query().Get("service") == "git-receive-pack")
	if status != http.StatusOK {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, http.StatusText(status), status)
		return
	}
	body, err := io.ReadAll(request.Body) // CGI takes no chunked body
	if err != nil {
		return
	}
	request = request.Clone(request.Context())
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	request.URL.Path = "/" + filepath.Base(r.dir) + "/" + rest
	request.Header.Del("Authorization")
	backend := &cgi.Handler{
		Path: s.gitProgram, Args: []string{"http-backend"}, Dir: s.dir, Stderr: io.Discard,
		Env: append(s.gitEnv(user), "GIT_PROJECT_ROOT="+s.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+user, "GITHUB_REPO_NAME="+name),
	}
	if rest != "git-receive-pack" {
		backend.ServeHTTP(w, request)
		return
	}
	// The pusher hears back only once the API shows the push.
	held := httptest.NewRecorder()
	r.moving.Lock()
	defer r.moving.Unlock()
	declined, err := r.decline(held, user, body)
	if !declined && err == nil {
		backend.ServeHTTP(held, request)
		err = r.sync(user)
	}
	if err != nil {
		s.violated(request, err)
	}
	maps.Copy(w.Header(), held.Header())
	w.WriteHeader(held.Code)
	_, _ = held.Body.WriteTo(w)
}

func (s *Server) admitGit(request *http.Request, name string, push bool) (*Repo, string, int) {
	defer s.lock()()
	login, secret, _ := request.BasicAuth()
	if status := s.lagging(secret); status != 0 {
		return nil, "", status
	}
	installed, user := s.holderOf(secret)
	r := s.repos[strings.ToLower(name)]
	mayPush := r != nil && r.mayPush(user)
	if installed != nil && login == "x-access-token" {
		user, mayPush = Bot, installed.permissions["contents"] == "write"
	}
	switch {
	case user == "":
		return nil, "", http.StatusUnauthorized
	case r == nil || (installed != nil && installed != r.installation()):
		return nil, "", http.StatusNotFound
	case push && (!mayPush || r.archived):
		return nil, "", http.StatusForbidden
	}
	return r, user, http.StatusOK
}

// Sync takes note of refs that were changed in GitDir directly, as if the user had pushed them.
func (r *Repo) Sync(tb testing.TB, user string) {
	tb.Helper()
	r.moving.Lock()
	defer r.moving.Unlock()
	testkit.Must(tb, r.sync(user))
}

// sync does what GitHub does after a push. The caller holds r.moving.
func (r *Repo) sync(pusher string) error {
	listed, err := r.git(pusher, "", "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags")
	if err != nil {
		return err
	}
	refs := map[string]object.ID{}
	for line := range strings.Lines(listed) {
		ref, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[ref] = object.ID(id)
	}
	movedBases, err := r.adopt(refs, pusher)
	if err != nil {
		return err
	}
	for _, base := range movedBases {
		reachable, err := r.git(pusher, "", "for-each-ref", "--format=%(objectname)", "--merged", branchRef(base), "refs/pull")
		if err != nil {
			return err
		}
		r.markMerged(base, strings.Fields(reachable), pusher)
	}
	return nil
}

// adopt returns the branches that moved under an open pull request.
func (r *Repo) adopt(refs map[string]object.ID, pusher string) (movedBases []string, err error) {
	defer r.server.lock()()
	before, both := r.refs, maps.Clone(r.refs)
	maps.Copy(both, refs)
	r.refs = refs
	for _, ref := range slices.Sorted(maps.Keys(both)) {
		if before[ref] == refs[ref] {
			continue
		}
		zero := object.ID(strings.Repeat("0", len(both[ref])))
		r.emit("push", pusher, func() fields {
			return fields{
				"ref": ref, "before": cmp.Or(before[ref], zero), "after": cmp.Or(refs[ref], zero),
				"created": before[ref] == "", "deleted": refs[ref] == "",
			}
		})
	}
	target := cmp.Or(r.parent, r)
	for _, i := range target.openPulls() {
		p := i.pull
		head, base := p.source.refs[branchRef(p.branch)], target.refs[branchRef(p.base)]
		if (head == "" && !p.source.deleted) || base == "" {
			target.close(i, pusher)
			continue
		}
		if head != "" && head != p.head {
			target.noteForcePush(i, pusher, head)
			p.head = head
			if err := target.writePullRef(i); err != nil {
				return nil, err
			}
			target.changed(i, pusher, "synchronize", nil)
		}
		if target == r && base != before[branchRef(p.base)] && !slices.Contains(movedBases, p.base) {
			movedBases = append(movedBases, p.base)
		}
	}
	return movedBases, nil
}

func (r *Repo) markMerged(base string, reachable []string, pusher string) {
	mark := func() {
		for _, i := range r.openPulls() {
			if i.pull.base == base && slices.Contains(reachable, string(i.pull.head)) {
				i.pull.merged = now()
				r.close(i, pusher)
			}
		}
	}
	defer r.server.lock()()
	switch {
	case r.markDelay == 0:
		mark()
	case r.markDelay != Never:
		r.server.after(r.markDelay, func() {
			defer r.server.lock()()
			mark()
		})
	}
}
