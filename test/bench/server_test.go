//go:build bench

package bench

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"landbot/test/giteatest"
	"landbot/test/testkit"
	"landbot/test/world"
)

// TestMain builds the programs as they are shipped. The tests' own build starts more slowly, and takes more memory.
func TestMain(m *testing.M) {
	if os.Getenv("LANDBOT_TEST_PROGRAMS") != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "landbot-programs-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	build := exec.Command(filepath.Join(testkit.Root(), "scripts/build"), "devel", dir)
	build.Stderr = os.Stderr
	if err := errors.Join(build.Run(), os.Setenv("LANDBOT_TEST_PROGRAMS", dir)); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// startGitea runs a Gitea with the queue that it ships with, until the benchmark ends.
func startGitea(b *testing.B) *giteatest.Server {
	b.Helper()
	testkit.Program(b, "gitea", "install Gitea 1.25, for instance with `micromamba install -c conda-forge gitea`")
	gitea, err := giteatest.StartAsShipped(b.TempDir())
	testkit.Must(b, err)
	b.Cleanup(gitea.Stop)
	return gitea
}

// defaultPoll drops the short poll that a world has for its stories.
var defaultPoll = world.YAML{"poll": ""}

// server is a running `landbot serve`.
type server struct {
	cmd  *exec.Cmd
	kill func()
}

// serve starts the real program, and returns once it is ready.
func serve(b *testing.B, w *world.World, variables ...string) *server {
	b.Helper()
	log, err := os.Create(filepath.Join(w.Dir, "serve.log"))
	testkit.Must(b, err)
	cmd := w.Command("serve")
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, append(cmd.Env, variables...)
	testkit.Must(b, errors.Join(cmd.Start(), log.Close()))
	b.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // so that its gits have ended before their folder goes
		_ = cmd.Wait()
		if text, _ := os.ReadFile(log.Name()); b.Failed() {
			b.Logf("the end of the server's log:\n%s", text[max(0, len(text)-4000):])
		}
	})
	w.Until("the server to be ready", func() bool {
		reply, err := http.Get("http://" + w.Listen + "/readyz")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	return &server{cmd: cmd, kill: sync.OnceFunc(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })}
}

// memory is a field of the process's status in MiB: VmRSS for now, VmHWM for the peak.
func (s *server) memory(b *testing.B, field string) float64 {
	b.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	if err != nil {
		b.Skip("measuring memory needs Linux:", err)
	}
	_, value, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(value, &kibibytes)
	testkit.Must(b, err)
	return kibibytes / 1024
}

// resident is a resident set in MiB, and the part that is not the pages of a file such as the program's.
type resident struct{ all, own float64 }

func (r resident) String() string { return fmt.Sprintf("%.0f MiB (%.0f its own)", r.all, r.own) }

func (s *server) idleMemory(b *testing.B) resident {
	b.Helper()
	return resident{s.memory(b, "VmRSS"), s.memory(b, "RssAnon")}
}

// report gives a benchmark's figures in place of its time, which is mostly that of its fixtures.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}

// verdict says whether a target holds. A miss is no failure, since a busy machine can cause one.
func verdict(b *testing.B, holds bool, format string, figures ...any) {
	b.Helper()
	word := "MISSED"
	if holds {
		word = "holds"
	}
	b.Logf("target %s: %s", word, fmt.Sprintf(format, figures...))
}
