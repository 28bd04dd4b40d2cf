package checks

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"landbot/internal/checks/testreport"
	"landbot/internal/protocol/quote"
)

const (
	// OutputLines and OutputWidth are how much of a finding's Output is shown: its last lines, and the
	// last characters of each.
	OutputLines = 40
	OutputWidth = 200
	// quotedFailures leaves each of them a heading and at least five lines.
	quotedFailures = 6
)

// failure is a test or a group that failed, with the lines of its own output.
type failure struct {
	name  string
	lines []string
}

// Failures is the Output of a finding about failed tests: a line that names them, then the output
// of the first few. It fits OutputLines and OutputWidth, so all of it is shown.
func Failures(tests []testreport.Test, broken []testreport.Breakage) string {
	total := len(tests) + len(broken)
	if total == 0 {
		return ""
	}
	var (
		names  []string
		quoted []failure
	)
	add := func(name, output string) {
		names = append(names, name)
		if len(quoted) < quotedFailures {
			quoted = append(quoted, failure{name, filledLines(output)})
		}
	}
	for _, test := range tests {
		add(test.ID(), test.Output)
	}
	for _, breakage := range broken {
		add(strings.TrimSpace(breakage.Group+" (outside any test)"), breakage.Output)
	}
	lines := []string{failedLine(names)}
	share := fairShare(quoted, OutputLines-len(lines)-len(quoted))
	for _, failed := range quoted {
		lines = append(lines, "== "+quote.OneLine(failed.name))
		lines = append(lines, bothEnds(failed.lines, share)...)
	}
	for i, line := range lines {
		lines[i] = quote.Clip(line, OutputWidth)
	}
	return strings.Join(lines, "\n")
}

// failedLine names as many as one line holds, and counts the rest.
func failedLine(names []string) string {
	const room = OutputWidth - len(" and 1000000 more")
	line := quote.Clip("Failed: "+quote.OneLine(names[0]), room)
	for i, name := range names[1:] {
		longer := line + ", " + quote.OneLine(name)
		if utf8.RuneCountInString(longer) > room {
			return fmt.Sprintf("%s and %d more", line, len(names)-1-i)
		}
		line = longer
	}
	return line
}

func filledLines(output string) []string {
	lines := strings.Split(strings.ReplaceAll(output, "\r\n", "\n"), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}

// fairShare is the most lines that each failure may have. What a short one leaves goes to the others.
func fairShare(failures []failure, room int) int {
	for share := room; ; share-- {
		used := 0
		for _, failed := range failures {
			used += min(share, len(failed.lines))
		}
		if used <= room {
			return share
		}
	}
}

// bothEnds cuts the middle out, since some runners give the cause first and others last.
func bothEnds(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	first, last := most/2, (most-1)/2
	gap := fmt.Sprintf("[%d lines left out]", len(lines)-first-last)
	return slices.Concat(lines[:first], []string{gap}, lines[len(lines)-last:])
}
