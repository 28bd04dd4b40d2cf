// Package giteatest runs a real Gitea, from PATH, on loopback, and acts as its users.
package giteatest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// The accounts that a Server has beside those of forgetest.
const (
	Admin = "gitadmin"
	Bot   = "bot" // landbot: may write, and administers nothing
)

// Server is a running Gitea. It implements forgetest.Host.
type Server struct {
	URL string

	dir      string
	path     string // Gitea's PATH
	password string // of every account
	tokens   map[string]string
	client   *http.Client
	lifeline *os.File // Gitea dies when this closes
	exited   chan struct{}
	serial   atomic.Int64
}

// Option is a piece of app.ini that overrides the defaults.
type Option string

const appINI = `RUN_USER = %[1]s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[repository]
ROOT = %[3]s
; Looking for workflows costs each push, so only Repo.NewRunner turns Actions on.
DEFAULT_REPO_UNITS = repo.code,repo.releases,repo.issues,repo.pulls,repo.wiki
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[oauth2]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = true
[packages]
ENABLED = false
[log]
LEVEL = Warn
`

// Start runs a Gitea that keeps its files in dir, and dies with this process at the latest.
// If there is none on PATH, the error is exec.ErrNotFound.
func Start(dir string, options ...Option) (*Server, error) { return start(dir, quickHooks, options) }

// StartAsShipped is for timings: a push costs what it costs a user, and Gitea's own queue delays
// webhooks by a second or so.
func StartAsShipped(dir string) (*Server, error) {
	return start(dir, "", []Option{"[queue]\nTYPE = level\n"})
}

func start(dir, beforeHooks string, options []Option) (*Server, error) {
	program, err := exec.LookPath("gitea")
	if err != nil {
		return nil, err
	}
	if program, err = filepath.EvalSymlinks(program); err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	s := &Server{
		// SHA-256 repositories need git 2.42, and conda-forge puts a new git beside Gitea.
		path: filepath.Dir(program) + string(os.PathListSeparator) + os.Getenv("PATH"),
		dir:  dir, password: rand.Text(), tokens: map[string]string{}, exited: make(chan struct{}),
		client: &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 32}},
	}
	if err := s.configure(options); err != nil {
		return nil, err
	}
	if err := os.WriteFile(s.bashEnv(), []byte(beforeHooks), 0o600); err != nil {
		return nil, err
	}
	if err := s.launch(program); err != nil {
		return nil, err
	}
	if err := s.prepare(program); err != nil {
		s.Stop()
		log, _ := os.ReadFile(filepath.Join(dir, "gitea.log"))
		return nil, fmt.Errorf("starting Gitea: %w\n%s", err, log)
	}
	return s, nil
}

// Stop kills Gitea and waits for its end.
func (s *Server) Stop() {
	_ = s.lifeline.Close()
	<-s.exited
	s.client.CloseIdleConnections()
}

func (s *Server) configure(options []Option) error {
	me, err := user.Current()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.URL = "http://" + listener.Addr().String()
	ini := fmt.Sprintf(appINI, me.Username, listener.Addr().(*net.TCPAddr).Port, filepath.Join(s.dir, "repos"))
	for _, option := range options {
		ini += string(option)
	}
	return errors.Join(listener.Close(), os.MkdirAll(s.dir, 0o700),
		os.WriteFile(filepath.Join(s.dir, "app.ini"), []byte(ini), 0o600))
}

// command inherits no git settings: Gitea writes to its global git config, wherever that is.
// Its zone is not UTC, so that a client that mishandles offsets fails.
func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], append(args[1:], "--config", filepath.Join(s.dir, "app.ini"))...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=" + s.path, "HOME=" + s.dir, "TZ=Asia/Kolkata", "BASH_ENV=" + s.bashEnv(), "GOGC=" + os.Getenv("GOGC"),
		"GITEA_WORK_DIR=" + s.dir, "GITEA_CUSTOM=" + filepath.Join(s.dir, "custom")}
	return cmd
}

// launch puts Gitea in a process group of its own, beside a shell that kills that group when a
// pipe from this process closes. That holds even if this process is killed.
func (s *Server) launch(program string) error {
	log, err := os.Create(filepath.Join(s.dir, "gitea.log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = watched.Close() }()
	cmd := s.command("sh", "-c", `(read _ <&3; kill -9 0) & exec "$@" 3<&-`, "sh", program, "web")
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{watched}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return errors.Join(err, lifeline.Close())
	}
	s.lifeline = lifeline
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	return nil
}

func (s *Server) prepare(program string) error {
	if err := s.awaitHealth(); err != nil {
		return err
	}
	out, err := s.command(program, "admin", "user", "create", "--admin", "--username", Admin, "--password", s.password,
		"--email", Admin+"@example.invalid", "--must-change-password=false").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(out)))
	}
	return s.populate()
}

func (s *Server) awaitHealth() error {
	deadline := time.After(3 * time.Minute)
	for {
		if reply, err := s.client.Get(s.URL + "/api/healthz"); err == nil {
			_ = reply.Body.Close()
			if reply.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-s.exited:
			return errors.New("it exited")
		case <-deadline:
			return errors.New("it never became healthy")
		case <-time.After(50 * time.Millisecond):
		}
	}
}
