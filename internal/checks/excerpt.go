package checks

import (
	"regexp"
	"slices"
	"strings"

	"landbot/internal/protocol/quote"
)

// leadIn is how many lines before a failure are kept with it: go test -v gives the cause first.
const leadIn = 8

var (
	// These know the usual runners: go test, pytest, vitest, Jest, cargo, TAP and compilers.
	failingLine = regexp.MustCompile(`^\s*(?:--- FAIL|FAIL(?:ED|URE)?\b|ERROR\b|panic:|not ok\b|[✗×✕✖●] |E {3}|Traceback |_{3,} \S.* _{3,}$|\w*Error:|error(?:\[\w+\])?:)|(?: FAILED|: error:)(?: |$)`)
	passingLine = regexp.MustCompile(`^\s*(?:=== (?:RUN|PAUSE|CONT|NAME) |--- (?:PASS|SKIP)|PASS\b|ok\s|\?\s.*\[no test files\]|[✓✔] |$)| PASSED(?: |$)| \.\.\. ok$`)
)

// Excerpt is the Output of a finding about a command that left no report. Of more than OutputLines
// it keeps the first failure and the end, without the tests that passed.
func Excerpt(printed string) string {
	lines := strings.Split(strings.TrimRight(quote.Output(printed), "\n"), "\n")
	if len(lines) > OutputLines {
		lines = fromFailure(lines)
	}
	lines = lines[max(0, len(lines)-OutputLines):]
	for i, line := range lines {
		lines[i] = LineEnd(line)
	}
	return strings.Join(lines, "\n")
}

func fromFailure(lines []string) []string {
	first := slices.IndexFunc(lines, isFailure)
	if first < 0 {
		return lines
	}
	return bothEnds(slices.DeleteFunc(lines[max(0, first-leadIn):], passingLine.MatchString), OutputLines)
}

func isFailure(line string) bool {
	return failingLine.MatchString(line) && !passingLine.MatchString(line)
}

// LineEnd is the last OutputWidth characters of a line of output.
func LineEnd(line string) string {
	if runes := []rune(line); len(runes) > OutputWidth {
		return "…" + string(runes[len(runes)-OutputWidth+1:])
	}
	return line
}
