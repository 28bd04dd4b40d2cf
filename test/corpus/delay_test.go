//go:build bench

package corpus

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"landbot/test/testkit"
	"landbot/test/world"
)

const (
	gateRun = 10 * time.Second
	// shellRunner runs each script in tests/, and reports on it in JUnit XML.
	shellRunner = `code=0
{
	echo '<testsuite name="toy">'
	for test in tests/*; do
		echo "<testcase name='$test'>"
		sh "$test" >&2 || { code=1; echo '<failure/>'; }
		echo '</testcase>'
	done
	echo '</testsuite>'
} >report.xml
exit $code
`
)

// BenchmarkProofDelay times the whole of landbot land for an epic that needs every run: its merge,
// both proofs, and main. The gate sleeps, so that the four do not compete for cores.
func BenchmarkProofDelay(b *testing.B) {
	testkit.Program(b, "bwrap", "install bubblewrap")
	off, on := timeLanding(b, ""), timeLanding(b, "{red_first: true}")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(off, "gate-runs-off")
	b.ReportMetric(on, "gate-runs-on")
	// A miss is no failure, since a busy machine can cause one.
	word := "holds"
	if on > 1.2 {
		word = "MISSED"
	}
	b.Logf("target %s: with its proof an epic lands in %.2f gate runs, and without in %.2f; at most 1.2 wanted", word, on, off)
}

// timeLanding gives the time in gate runs.
func timeLanding(b *testing.B, tests string) float64 {
	cache := b.TempDir()
	s := newStage(b, cache, fmt.Sprintf("sleep %.0f && sh check.sh", gateRun.Seconds()),
		fmt.Sprintf("cache: %q, reports: [report.xml]", cache), world.YAML{"tests": tests})
	s.PushMain(testkit.Files{"check.sh": shellRunner, "tests/count": "test -e src/count\n"})
	epic := s.prepare("e-1", []edit{write("src/new", "new\n"), write("tests/new", "test -e src/new\n")})
	world.Landbot(b) // built before the clock starts
	began := time.Now()
	got := s.land(epic)
	took := time.Since(began)
	proof := s.Trailer(s.Main(), "Landing-Proof")
	if got.verdict != landed || tests != "" && !strings.Contains(proof, "old=passed red=failed") {
		b.Fatalf("got %q with the proof %q:\n%s", got.verdict, proof, got.said)
	}
	return took.Seconds() / gateRun.Seconds()
}
