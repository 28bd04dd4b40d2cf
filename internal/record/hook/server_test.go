package hook_test

import (
	"crypto/sha1"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git/object"
	"landbot/internal/record"
	"landbot/internal/record/hook"
	"landbot/test/recordtest"
	"landbot/test/testkit"
)

// binary is the real cmd/pre-receive, built as a release builds it.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "landbot-hook-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "pre-receive")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "landbot/cmd/pre-receive")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	m.Run()
}

// server is a bare repository behind the hook, and a clone that pushes to it.
type server struct {
	tb         testing.TB
	bare, work *testkit.Git
	bot, owner ssh.Signer
	settings   hook.Settings
	root       object.ID
	commits    int
}

func newEmptyServer(tb testing.TB, options ...string) *server {
	s := &server{tb: tb, bare: testkit.NewGit(tb, append(options, "--bare")...), work: testkit.NewGit(tb, options...),
		bot: recordtest.NewKey(tb), owner: recordtest.NewKey(tb)}
	s.bare.Run("config", "receive.denyDeleteCurrent", "ignore")
	s.root = s.work.Commit("root", testkit.Files{"README": "toy\n"})
	s.settings = hook.Settings{Repo: recordtest.Repo, Branches: []string{"main", "release/*"}, Tags: []string{"v*"},
		Keys: recordtest.Public(s.bot), OverrideKeys: recordtest.Public(s.owner)}
	return s
}

func newServer(tb testing.TB, options ...string) *server {
	s := newEmptyServer(tb, options...)
	s.install()
	s.takes(to(s.root, "main"))
	return s
}

func (s *server) install() {
	s.tb.Helper()
	testkit.Must(s.tb, hook.Install(s.tb.Context(), s.bare.Dir, binary, s.settings))
}

func to(id object.ID, branch string) string { return "+" + string(id) + ":refs/heads/" + branch }

// commit makes an ordinary commit.
func (s *server) commit(parents ...object.ID) object.ID {
	s.commits++
	args := []string{"commit-tree", "-m", fmt.Sprint("work ", s.commits), string(s.root) + "^{tree}"}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	return object.ID(s.work.Run(args...))
}

func (s *server) landing(branch string, onto object.ID) object.ID {
	return recordtest.Land(s.tb, s.work, s.bot, recordtest.Epic(branch, s.commit(onto)), onto)
}

func (s *server) override(key ssh.Signer, branch string, onto object.ID) object.ID {
	r := recordtest.Epic(branch, s.commit(onto))
	r.Kind = record.Override
	return recordtest.Land(s.tb, s.work, key, r, onto)
}

// landings chains n landings for main in a SHA-1 repository, and stores them with one process.
func (s *server) landings(n int, onto object.ID) []object.ID {
	dir, ready, tree := s.tb.TempDir(), s.commit(onto), s.work.ID(string(s.root)+"^{tree}")
	var ids []object.ID
	var paths strings.Builder
	for range n {
		raw := recordtest.Sign(s.tb, s.bot, recordtest.Epic("main", ready), tree, onto, ready)
		onto = object.ID(fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "commit %d\x00%s", len(raw), raw))))
		ids = append(ids, onto)
		testkit.Must(s.tb, os.WriteFile(filepath.Join(dir, string(onto)), raw, 0o600))
		fmt.Fprintln(&paths, filepath.Join(dir, string(onto)))
	}
	write := s.work.Command("hash-object", "-t", "commit", "-w", "--stdin-paths")
	write.Stdin = strings.NewReader(paths.String())
	testkit.Must(s.tb, write.Run())
	return ids
}

func (s *server) takes(refspecs ...string) string {
	s.tb.Helper()
	out, err := s.work.Try(append([]string{"push", s.bare.Dir}, refspecs...)...)
	if err != nil {
		s.tb.Fatalf("%v was refused:\n%s", refspecs, out)
	}
	return out
}

// refuses wants the hook to refuse the push with these words, and no ref to move.
func (s *server) refuses(words string, refspecs ...string) string {
	s.tb.Helper()
	before := s.bare.Run("for-each-ref")
	out, err := s.work.Try(append([]string{"push", s.bare.Dir}, refspecs...)...)
	if err == nil || !strings.Contains(out, words) || !strings.Contains(out, "landbot: this push is refused") || s.bare.Run("for-each-ref") != before {
		s.tb.Fatalf("%v: want a refusal with %q, got:\n%s", refspecs, words, out)
	}
	return out
}

// runHook starts the hook as git does, for objects that the server already has.
func (s *server) runHook(input string, env ...string) (string, error) {
	cmd := exec.Command(binary)
	cmd.Dir, cmd.Stdin = s.bare.Dir, strings.NewReader(input)
	cmd.Env = append(append(s.bare.Command().Env, "GIT_DIR=."), env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func line(old, next object.ID, ref string) string { return fmt.Sprintln(old, next, ref) }

var absent = object.ID(strings.Repeat("0", 40))
