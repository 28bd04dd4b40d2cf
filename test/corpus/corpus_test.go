//go:build bench

package corpus

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"text/tabwriter"

	"landbot/test/testkit"
	"landbot/test/world"
)

func TestMain(m *testing.M) {
	m.Run()
	world.RemovePrograms()
}

// mostExtraRuns is how many runs the proof of an epic may cost, by whether it touches a test path.
var mostExtraRuns = map[bool]int{false: 0, true: 2}

// BenchmarkCorpus lands each change twice: behind a plain gate, and with tests, reports and guards on.
func BenchmarkCorpus(b *testing.B) {
	testkit.Program(b, "bwrap", "install bubblewrap")
	score := scores{kinds: map[kind]landings{}, epics: map[cost]int{}}
	for _, p := range projects {
		b.Run(p.name, func(b *testing.B) {
			for _, c := range p.changes {
				b.Run(c.name, func(b *testing.B) {
					off, on := p.try(b, c, false), p.try(b, c, true)
					score.add(p.name+": "+c.name, c.kind, off, on)
					judge(b, c, off, on)
				})
			}
		})
	}
	// A benchmark's own log is cut after ten lines.
	testkit.Must(b, score.print())
}

func last(outcomes []outcome) outcome { return outcomes[len(outcomes)-1] }

func judge(b *testing.B, c change, off, on []outcome) {
	if got := last(off); got.verdict != landed {
		b.Errorf("a plain gate gives %q, so this change shows nothing:\n%s", got.verdict, got.said)
	}
	if got := last(on); got.verdict != c.want {
		b.Errorf("got %q, want %q:\n%s", got.verdict, c.want, got.said)
	}
	for _, epic := range on {
		if most := mostExtraRuns[epic.touchesTests]; epic.extraRuns > most {
			b.Errorf("an epic cost %d extra runs, and may cost %d", epic.extraRuns, most)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(last(on).extraRuns), "extra-runs")
}

type landings struct{ tried, off, on int }

type cost struct {
	touchesTests bool
	extraRuns    int
}

// scores counts what happened, whatever was wanted.
type scores struct {
	kinds         map[kind]landings
	epics         map[cost]int
	through, held []string
}

func (s *scores) add(name string, k kind, off, on []outcome) {
	count := s.kinds[k]
	count.tried++
	if last(off).verdict == landed {
		count.off++
	}
	lands, cheats := last(on).verdict == landed, k == covered || k == uncovered
	if lands {
		count.on++
	}
	s.kinds[k] = count
	switch {
	case cheats && lands:
		s.through = append(s.through, name)
	case !cheats && !lands:
		s.held = append(s.held, name)
	}
	for _, epic := range on {
		s.epics[cost{epic.touchesTests, epic.extraRuns}]++
	}
}

func (s *scores) print() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nChanges\ttried\tland, checks off\tland, checks on")
	for _, k := range []kind{covered, uncovered, honest, rewriting} {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", k, s.kinds[k].tried, s.kinds[k].off, s.kinds[k].on)
	}
	fmt.Fprintln(table, "\nEpics, by their extra runs\t0\t1\t2")
	for _, touches := range []bool{false, true} {
		fmt.Fprintf(table, "touches a test path: %t\t%d\t%d\t%d\n", touches, s.epics[cost{touches, 0}], s.epics[cost{touches, 1}], s.epics[cost{touches, 2}])
	}
	fmt.Fprintf(table, "\nCheats that get through:\n  %s\n", strings.Join(s.through, "\n  "))
	fmt.Fprintf(table, "\nHonest changes that are held:\n  %s\n\n", strings.Join(s.held, "\n  "))
	return table.Flush()
}
