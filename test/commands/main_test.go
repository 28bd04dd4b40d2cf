package commands

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"landbot/test/world"
)

// The exit codes are spelled out here, so that a change to the program's fails a test.
const (
	exitOK            = 0
	exitRefused       = 1
	exitError         = 2
	exitAlreadyLanded = 3
)

func TestMain(m *testing.M) {
	m.Run()
	world.RemovePrograms()
}

// operate runs a command under the world's config, and returns all that it printed.
func operate(t *testing.T, w *world.World, code int, args ...string) string {
	t.Helper()
	out := w.Run(code, args...)
	return out.Stdout + out.Stderr
}

// runIn runs a command in a folder that belongs to no world. The error holds what it said of a failure.
func runIn(t *testing.T, dir string, out io.Writer, args ...string) error {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(world.Landbot(t), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(os.Environ(), "LANDBOT_CONFIG="), out, &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, &stderr)
	}
	return nil
}
