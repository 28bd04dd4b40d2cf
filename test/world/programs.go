package world

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"landbot/test/testkit"
)

var programsDir string

var buildPrograms = sync.OnceValue(func() (err error) {
	if programsDir, err = os.MkdirTemp("", "landbot-programs-"); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", programsDir+"/", "./cmd/...")
	build.Dir = testkit.Root()
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
})

// Landbot is the real program, built once for the test binary, with pre-receive beside it.
// Under scripts/with-programs, all test binaries share one build.
func Landbot(tb testing.TB) string {
	tb.Helper()
	shared := os.Getenv("LANDBOT_TEST_PROGRAMS")
	if shared != "" {
		return filepath.Join(shared, "landbot")
	}
	testkit.Must(tb, buildPrograms())
	return filepath.Join(programsDir, "landbot")
}

// RemovePrograms deletes what Landbot built. Call it at the end of TestMain.
func RemovePrograms() {
	if programsDir != "" {
		_ = os.RemoveAll(programsDir)
	}
}

// Output is how a command ended.
type Output struct {
	Code           int
	Stdout, Stderr string
}

// Command prepares the real program to run in the world's folder, where it finds the config.
func (w *World) Command(args ...string) *exec.Cmd {
	w.tb.Helper()
	cmd := exec.Command(Landbot(w.tb), args...)
	cmd.Dir, cmd.Env = w.Dir, append(os.Environ(), "HOME="+w.Dir, "XDG_CACHE_HOME=", "XDG_CONFIG_HOME=", "LANDBOT_CONFIG=")
	return cmd
}

// Finished runs a prepared command to its end.
func (w *World) Finished(cmd *exec.Cmd) Output {
	w.tb.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		testkit.Must(w.tb, err)
	}
	return Output{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// Run runs the real program, which must exit with this code.
func (w *World) Run(code int, args ...string) Output {
	w.tb.Helper()
	out := w.Finished(w.Command(args...))
	if out.Code != code {
		w.tb.Fatalf("landbot %s exited %d, want %d:\n%s%s", strings.Join(args, " "), out.Code, code, out.Stdout, out.Stderr)
	}
	return out
}

// InstallHook installs the real hook on the remote.
func (w *World) InstallHook() {
	w.tb.Helper()
	w.Run(0, "hook", "install", w.Server.Dir)
}

// Verify audits the remote's main with `landbot verify`.
func (w *World) Verify() {
	w.tb.Helper()
	cmd := w.Command("verify", "--config", w.ConfigPath(), "--repo", w.Name)
	cmd.Dir = w.Server.Dir
	if out := w.Finished(cmd); out.Code != 0 {
		w.tb.Fatalf("landbot verify exited %d:\n%s%s", out.Code, out.Stdout, out.Stderr)
	}
}
