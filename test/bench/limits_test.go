//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"landbot/test/testkit"
	"landbot/test/world"
)

// What the refusal of work past a limit may cost.
const (
	refusalSeconds = 10
	refusalMiB     = 300
)

// load is an epic of unusual size, and words from the verdict that it must get.
type load struct {
	name, verdict string
	build         func(builder) *world.Epic
}

// BenchmarkLimits times `landbot check` on work past each limit, and on work just within it.
func BenchmarkLimits(b *testing.B) {
	b.Run("Past", func(b *testing.B) {
		slowest, largest := checkEach(b, pastLimits)
		verdict(b, slowest.seconds <= refusalSeconds && largest.peakMiB <= refusalMiB,
			"%d kinds refused, at worst in %.1f s (%s) and %.0f MiB (%s); at most %d s and %d MiB wanted",
			len(pastLimits), slowest.seconds, slowest.name, largest.peakMiB, largest.name, refusalSeconds, refusalMiB)
	})
	b.Run("Within", func(b *testing.B) {
		slowest, largest := checkEach(b, withinLimits)
		b.Logf("%d kinds judged, at worst in %.1f s (%s) and %.0f MiB (%s)", len(withinLimits), slowest.seconds, slowest.name, largest.peakMiB, largest.name)
	})
}

type namedEffort struct {
	name string
	effort
}

func checkEach(b *testing.B, loads []load) (slowest, largest namedEffort) {
	for _, l := range loads {
		b.Run(l.name, func(b *testing.B) {
			spent := namedEffort{l.name, checkLoad(b, l)}
			report(b, map[string]float64{"s": spent.seconds, "MiB": spent.peakMiB})
			if spent.seconds > slowest.seconds {
				slowest = spent
			}
			if spent.peakMiB > largest.peakMiB {
				largest = spent
			}
		})
	}
	return slowest, largest
}

// checkLoad fetches first, by way of a small epic. A transfer costs what git makes it cost, and half of that is the remote's.
func checkLoad(b *testing.B, l load) effort {
	w := world.New(b, world.Options{Policy: world.YAML{"guards": "{undo: true, files: true, max_file_size: 200MiB}"}})
	small, epic := importEpics(b, w.Server, "small", newFiles("small", 1)...)[0], l.build(builder{b, w.Server})
	w.Run(0, "check", "--remote", w.Remote, small.Line())
	var out strings.Builder
	cmd := w.Command("check", "--remote", w.Remote, epic.Line())
	cmd.Stdout, cmd.Stderr = &out, &out
	spent := watchMemory(b, cmd)
	if !strings.Contains(out.String(), l.verdict) {
		b.Fatalf("%q is missing from:\n%.2000s", l.verdict, &out)
	}
	return spent
}

// watchMemory runs a command, and every few milliseconds adds up its resident set and those of all below it.
func watchMemory(b *testing.B, cmd *exec.Cmd) (spent effort) {
	began, ended := time.Now(), make(chan error)
	testkit.Must(b, cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for {
		spent.peakMiB = max(spent.peakMiB, residentMiB(strconv.Itoa(cmd.Process.Pid)))
		select {
		case <-ended: // its output says how
			spent.seconds = time.Since(began).Seconds()
			return spent
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// residentMiB ignores errors, since a process may end at any moment.
func residentMiB(pid string) (total float64) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, value, _ := strings.Cut(string(status), "VmRSS:")
	_, _ = fmt.Sscan(value, &total)
	total /= 1024
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			// Until it has become git, a child shows its parent's memory.
			if !isSameProgram(pid, child) {
				total += residentMiB(child)
			}
		}
	}
	return total
}

func isSameProgram(pid, other string) bool {
	first, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	second, _ := os.ReadFile("/proc/" + other + "/cmdline")
	return string(first) == string(second)
}
