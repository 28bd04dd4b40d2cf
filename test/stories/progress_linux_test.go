package stories

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"landbot/test/testkit"
	"landbot/test/world"
)

// onTerminal runs the program on a pseudo-terminal, and returns all that it wrote there.
func onTerminal(t *testing.T, w *world.World, term string, args ...string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	testkit.Must(t, err)
	defer func() { _ = screen.Close() }()
	testkit.Must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	testkit.Must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	testkit.Must(t, err)
	cmd := w.Command(args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = terminal, terminal, append(cmd.Env, "TERM="+term)
	testkit.Must(t, cmd.Start())
	testkit.Must(t, terminal.Close())
	written, _ := io.ReadAll(screen) // it ends with an error, once the program has
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v: %q", err, written)
	}
	return string(written)
}

// leftOnScreen is what stays once each line has been erased and written over.
func leftOnScreen(written string) (screen string) {
	for line := range strings.Lines(strings.ReplaceAll(written, "\r\n", "\n")) {
		versions := strings.Split(line, "\r\x1b[K")
		screen += versions[len(versions)-1]
	}
	return screen
}

func TestLandShowsProgressOnlyOnATerminal(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"gate": `{command: "sleep 0.3", sandbox: none}`})
	first, second := w.Epic("wc-3", nil), w.Epic("wc-4", nil)
	written := onTerminal(t, w, "xterm", "land", "--remote", w.Remote, first.Line(), second.Line())
	w.WantWords(written, "Receiving objects", "checking wc-4 (2 of 2)", "waiting (", "pushing main")
	lasting := regexp.MustCompile(`^(cloning acme/toy, once\n|gate: .*\n|\S+ landed on main as \w+\.\n|EPIC \S+ LANDED \w+ \w+\n|\n)+$`)
	if screen := leftOnScreen(written); !lasting.MatchString(screen) {
		t.Errorf("progress is left on the screen: %q", screen)
	}

	for id, land := range map[string]func(line string) string{
		"pipe-1": func(line string) string { return w.Run(0, "land", "--remote", w.Remote, line).Stderr },
		"dumb-1": func(line string) string { return onTerminal(t, w, "dumb", "land", "--remote", w.Remote, line) },
	} {
		testkit.Must(t, os.RemoveAll(filepath.Join(w.DataDir(), "remotes")))
		written := strings.ReplaceAll(land(w.Epic(id, nil).Line()), "\r\n", "\n")
		if !lasting.MatchString(written) {
			t.Errorf("%s got progress: %q", id, written)
		}
	}
}
