package checks

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"landbot/internal/checks/testreport"
)

func numberedLines(count int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, "line %d\n", i+1)
	}
	return lines.String()
}

func TestFailuresAreNamedFirstAndThenQuoted(t *testing.T) {
	got := Failures(
		[]testreport.Test{{Group: "toy", Name: "TestAdd", Output: "got 3\r\n\r\nwant 4\r\n"}, {Name: "two\nlines"}},
		[]testreport.Breakage{{Group: "toy/sub", Output: "undefined: x"}},
	)
	want := "Failed: toy.TestAdd, two lines, toy/sub (outside any test)\n== toy.TestAdd\ngot 3\nwant 4\n== two lines\n== toy/sub (outside any test)\nundefined: x"
	if got != want || Failures(nil, nil) != "" {
		t.Errorf("got\n%s", got)
	}
}

func TestFailuresFitAFindingAndShareIt(t *testing.T) {
	var many []testreport.Test
	for i := range 1000 {
		many = append(many, testreport.Test{Name: fmt.Sprintf("Test%03d", i), Output: numberedLines(100)})
	}
	long := strings.Repeat("é", 5000)
	for name, c := range map[string]struct {
		tests []testreport.Test
		want  []string
	}{
		"one that just fits":    {[]testreport.Test{{Name: "a", Output: numberedLines(38)}}, []string{numberedLines(37) + "line 38"}},
		"a flood keeps ends":    {many[:1], []string{"line 19\n[63 lines left out]\nline 83\n", "line 100"}},
		"a flood and a whisper": {[]testreport.Test{many[0], {Name: "b", Output: "why"}}, []string{"line 18\n[65 lines left out]", "== b\nwhy"}},
		"many":                  {many, []string{"Failed: Test000, Test001", "Test018 and 981 more\n", "== Test005\nline 1\nline 2\n[96 lines left out]\nline 99\nline 100"}},
		"long lines":            {[]testreport.Test{{Name: long, Output: "start" + long}, {Name: "b"}}, []string{"… and 1 more\n", "\nstarté"}},
	} {
		got := Failures(c.tests, nil)
		lines := strings.Split(got, "\n")
		for _, line := range lines {
			if utf8.RuneCountInString(line) > OutputWidth || len(lines) > OutputLines {
				t.Fatalf("%s: %d lines, among them %q", name, len(lines), line)
			}
		}
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: %q is missing from\n%s", name, want, got)
			}
		}
	}
}
