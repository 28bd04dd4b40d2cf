package upgrade

import (
	"flag"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"landbot/test/testkit"
	"landbot/test/world"
)

const releaseCommit = "923e329"

func TestMain(m *testing.M) {
	// The routes mostly wait, so more of them run at once than there are cores.
	if err := flag.Set("test.parallel", "4"); err != nil {
		log.Fatal(err)
	}
	m.Run()
	world.RemovePrograms()
}

// program is the path of a landbot, with its pre-receive beside it.
type program string

// buildRelease uses the flags of world.Landbot, so that the two builds share their compiled dependencies.
func buildRelease(t *testing.T) program {
	dir := t.TempDir()
	archive := filepath.Join(dir, "source.tar")
	complaint, err := exec.Command("git", "-C", testkit.Root(), "archive", "--output", archive, releaseCommit).CombinedOutput()
	if err != nil {
		t.Skipf("commit %s is not in this copy (%s); run `git fetch --unshallow`", releaseCommit, strings.TrimSpace(string(complaint)))
	}
	for _, step := range [][]string{{"tar", "-xf", archive}, {"go", "build", "-ldflags=-s -w", "-o", "bin/", "./cmd/..."}} {
		cmd := exec.Command(step[0], step[1:]...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	return program(filepath.Join(dir, "bin", "landbot"))
}

func (p program) command(w *world.World, args ...string) *exec.Cmd {
	cmd := w.Command(append(args, "--config", w.ConfigPath())...)
	cmd.Path, cmd.Args[0] = string(p), string(p)
	return cmd
}

// run runs a command in a folder. It must succeed.
func (p program) run(t *testing.T, w *world.World, dir string, args ...string) string {
	t.Helper()
	cmd := p.command(w, args...)
	cmd.Dir = dir
	out := w.Finished(cmd)
	if out.Code != 0 {
		t.Fatalf("%s exited %d:\n%s%s", cmd, out.Code, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

// serve starts the server, and returns what stops it cleanly. Its log is shown if the test fails.
func (p program) serve(t *testing.T, w *world.World) (stop func()) {
	logFile, err := os.Create(filepath.Join(t.TempDir(), "log"))
	testkit.Must(t, err)
	cmd := p.command(w, "serve")
	cmd.Stdout, cmd.Stderr = logFile, logFile
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = logFile.Close()
		if t.Failed() {
			logged, _ := os.ReadFile(logFile.Name())
			t.Logf("the log of %s:\n%s", p, logged)
		}
	})
	w.Until("landbot to take webhooks", func() bool {
		response, err := http.Get("http://" + w.Listen + "/healthz")
		if err != nil {
			return false
		}
		_ = response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return func() {
		t.Helper()
		testkit.Must(t, cmd.Process.Signal(syscall.SIGTERM))
		testkit.Must(t, cmd.Wait())
	}
}
