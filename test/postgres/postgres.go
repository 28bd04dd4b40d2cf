// Package postgres runs a throwaway PostgreSQL on loopback for tests.
package postgres

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"landbot/test/testkit"
)

// Server is a running PostgreSQL. It ends with the test binary at the latest, however that ends.
type Server struct {
	bin, dir  string
	port      int
	as        *syscall.Credential // nil unless the test is root, as whom PostgreSQL will not run
	databases atomic.Int64

	keeper *exec.Cmd
	leash  io.WriteCloser
}

// keep runs the server until it reads a line. At the end of its input, which comes when the test
// binary dies, it removes the data too.
const keep = `dir=$1; shift; "$@" >>"$dir/log" 2>&1 & server=$!
if read -r _; then kill -INT $server; wait; else kill -QUIT $server; wait; rm -rf "$dir"; fi`

var shared struct {
	sync.Mutex
	server *Server
}

// URL names a fresh database on a server that the whole test binary shares.
func URL(tb testing.TB) string {
	tb.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		shared.server = launch(tb)
	}
	return shared.server.NewDatabase(tb)
}

// Start gives a test a server of its own, which it may stop and restart.
func Start(tb testing.TB) *Server {
	tb.Helper()
	s := launch(tb)
	tb.Cleanup(func() {
		s.Stop()
		testkit.Must(tb, os.RemoveAll(s.dir))
	})
	return s
}

func launch(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{bin: programs(tb)}
	var err error
	// Not tb.TempDir: only root could enter that.
	s.dir, err = os.MkdirTemp("", "landbot-postgres-")
	testkit.Must(tb, err)
	if os.Geteuid() == 0 {
		s.as = nobody(tb)
		testkit.Must(tb, os.Chown(s.dir, int(s.as.Uid), int(s.as.Gid)))
	}
	initdb := s.command(filepath.Join(s.bin, "initdb"), "--no-sync", "--auth=trust", "--username=landbot", "--encoding=UTF8", "--locale=C", "data")
	if out, err := initdb.CombinedOutput(); err != nil {
		tb.Fatalf("initdb: %v\n%s", err, out)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(tb, err)
	s.port = listener.Addr().(*net.TCPAddr).Port
	testkit.Must(tb, listener.Close())
	s.Resume(tb)
	return s
}

func programs(tb testing.TB) string {
	tb.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if len(found) == 0 {
		testkit.Missing(tb, "PostgreSQL's initdb", "install the postgresql package")
	}
	initdb, err := filepath.EvalSymlinks(found[len(found)-1])
	testkit.Must(tb, err)
	return filepath.Dir(initdb)
}

func nobody(tb testing.TB) *syscall.Credential {
	tb.Helper()
	account, err := user.Lookup("nobody")
	testkit.Must(tb, err)
	uid, err := strconv.Atoi(account.Uid)
	testkit.Must(tb, err)
	gid, err := strconv.Atoi(account.Gid)
	testkit.Must(tb, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	// In a group of its own, so that Ctrl-C leaves the keeper alive to clear up.
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.as, Setpgid: true}
	return cmd
}

// Stop shuts the server down, which breaks every connection to it.
func (s *Server) Stop() {
	if s.keeper != nil {
		_, _ = io.WriteString(s.leash, "stop\n")
		_ = s.keeper.Wait()
		s.keeper = nil
	}
}

// Resume starts a stopped server on the same port and data, and waits until it answers.
func (s *Server) Resume(tb testing.TB) {
	tb.Helper()
	args := []string{"-c", keep, "keep", s.dir, filepath.Join(s.bin, "postgres"), "-D", "data", "-p", strconv.Itoa(s.port)}
	for _, setting := range []string{
		"listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "full_page_writes=off",
		"shared_buffers=16MB", "max_connections=200", "autovacuum=off", "jit=off",
	} {
		args = append(args, "-c", setting)
	}
	keeper := s.command("/bin/sh", args...)
	leash, err := keeper.StdinPipe()
	testkit.Must(tb, err)
	testkit.Must(tb, keeper.Start())
	s.keeper, s.leash = keeper, leash
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if err = s.exec("SELECT 1"); err == nil {
			return
		}
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
			tb.Fatalf("PostgreSQL did not start: %v\n%s", err, log)
		}
	}
}

// Restart is Stop, then Resume.
func (s *Server) Restart(tb testing.TB) {
	tb.Helper()
	s.Stop()
	s.Resume(tb)
}

// NewDatabase makes an empty database, and returns its URL.
func (s *Server) NewDatabase(tb testing.TB) string {
	tb.Helper()
	name := fmt.Sprintf("test_%d", s.databases.Add(1))
	testkit.Must(tb, s.exec("CREATE DATABASE "+name))
	return s.url(name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://landbot@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

func (s *Server) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}
