package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"landbot/test/testkit"
	"landbot/test/world"
)

// everyCheck switches on all that needs no gate.
var everyCheck = world.YAML{"guards": "{undo: true, files: true}"}

// crowd is a plain remote with a finished epic for each set of changes.
func crowd(tb testing.TB, policy world.YAML, changes []testkit.Files) (*world.World, []*world.Epic) {
	tb.Helper()
	w := world.New(tb, world.Options{Policy: policy})
	return w, pushEpics(tb, w, "e", changes...)
}

// landCommand lands the epics in one call, which starts without a mirror.
func landCommand(w *world.World, epics []*world.Epic) *exec.Cmd {
	args := []string{"land", "--remote", w.Remote}
	for _, epic := range epics {
		args = append(args, epic.Line())
	}
	return w.Command(args...)
}

// processCounter has every git that inherits a variable note its start in a file.
type processCounter struct{ trace string }

func newProcessCounter(tb testing.TB) processCounter {
	return processCounter{filepath.Join(tb.TempDir(), "trace")}
}

func (p processCounter) variable() string { return "GIT_TRACE=" + p.trace }

// count includes the processes that git starts for itself, and those of a remote on this machine.
func (p processCounter) count() int {
	trace, _ := os.ReadFile(p.trace) // none has started if it is missing
	return strings.Count(string(trace), " trace: built-in: ") + strings.Count(string(trace), " trace: exec: ")
}

// processesToLand counts the git processes of one `landbot land`, which must refuse so many epics and land the rest.
func processesToLand(tb testing.TB, policy world.YAML, changes []testkit.Files, refused int) int {
	tb.Helper()
	w, epics := crowd(tb, policy, changes)
	cmd, processes := landCommand(w, epics), newProcessCounter(tb)
	cmd.Env = append(cmd.Env, processes.variable())
	out := w.Finished(cmd)
	if strings.Count(out.Stdout, " LANDED ") != len(epics)-refused || strings.Count(out.Stdout, " REFUSED ") != refused {
		tb.Fatal(out)
	}
	return processes.count()
}

func TestAnEpicCostsFewGitProcesses(t *testing.T) {
	t.Parallel()
	const epics = 40
	if count := processesToLand(t, everyCheck, newFiles("e", epics), 0); count > 2*epics {
		t.Errorf("%d epics took %d", epics, count)
	}
}
