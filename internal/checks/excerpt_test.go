package checks

import (
	"fmt"
	"strings"
	"testing"
)

func numbered(format string, count int) string {
	var lines strings.Builder
	for n := range count {
		fmt.Fprintf(&lines, format+"\n", n)
	}
	return lines.String()
}

func TestAnExcerptPutsTheFailureFirst(t *testing.T) {
	goPasses := numbered("=== RUN   TestError%d\n--- PASS: TestError%[1]d (0.00s)", 100)
	for name, c := range map[string]struct{ printed, want string }{
		"go test -v": {
			goPasses + "=== RUN   TestWords\n    words_test.go:9: got 2\n--- FAIL: TestWords (0.00s)\n" + goPasses + "FAIL\nFAIL\ttoy\t0.1s\n",
			"    words_test.go:9: got 2\n--- FAIL: TestWords (0.00s)\nFAIL\nFAIL\ttoy\t0.1s",
		},
		"vitest, in colour": {
			" \x1b[31m×\x1b[39m counts words\r\n" + numbered(" \x1b[32m✓\x1b[39m says FAILED %d", 50) + "\x1b[2m Tests \x1b[22m 1 failed\n",
			" × counts words\n Tests  1 failed",
		},
		"pytest -v": {
			numbered("t.py::test_%d PASSED [ 1%%]", 50) + "t.py::test_words FAILED [ 99%]\nE   assert 2 == 3\n",
			"t.py::test_words FAILED [ 99%]\nE   assert 2 == 3",
		},
		"a short output stays whole": {numbered("ok %d", 39) + "FAIL\n", numbered("ok %d", 39) + "FAIL"},
		"no failure is known":        {"first\n" + numbered("line %d", 40), strings.TrimSpace(numbered("line %d", 40))},
		"the first line fails":       {"panic: no\n" + numbered("ok %d", 40), "panic: no"},
		"much follows the failure": {
			"far\n" + numbered("near %d", 8) + "a.c:1: error: no\n" + numbered("after %d", 11) + numbered("middle %d", 100) + numbered("end %d", 19),
			numbered("near %d", 8) + "a.c:1: error: no\n" + numbered("after %d", 11) + "[100 lines left out]\n" + strings.TrimSpace(numbered("end %d", 19)),
		},
		"a wide line":        {"x" + strings.Repeat("é", 200), "…" + strings.Repeat("é", 199)},
		"one that just fits": {strings.Repeat("é", 200), strings.Repeat("é", 200)},
	} {
		if got := Excerpt(c.printed); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}
