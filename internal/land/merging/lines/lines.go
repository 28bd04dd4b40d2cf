// Package lines compares texts line by line. It does no I/O.
package lines

import (
	"bytes"
	"slices"
	"strings"
)

// A file past either limit has no lines to compare.
const (
	MaxBytes = 1 << 20
	maxLines = 50_000
)

// Split gives a file's lines with their endings. It reports false for one that is binary or past the limits.
func Split(content []byte) ([]string, bool) {
	if len(content) > MaxBytes || bytes.IndexByte(content, 0) >= 0 || bytes.Count(content, []byte("\n")) > maxLines {
		return nil, false
	}
	return slices.Collect(strings.Lines(string(content))), true
}

// Span is the lines from Start up to, but without, End, counted from zero. An empty one is the gap before Start.
type Span struct{ Start, End int }

// Empty reports whether the span is a gap.
func (s Span) Empty() bool { return s.Start == s.End }

// Touches reports whether two spans overlap or are neighbours. Git cannot merge changes to such spans.
func (s Span) Touches(other Span) bool { return s.Start <= other.End && other.Start <= s.End }

// With is the least span that holds both.
func (s Span) With(other Span) Span { return Span{min(s.Start, other.Start), max(s.End, other.End)} }

// Of picks the span's lines from a text.
func (s Span) Of(text []string) []string { return text[s.Start:s.End] }

// Hunk is one change: some lines of the old text, and those that the new one has in their place.
type Hunk struct{ Old, New Span }

// Blank reports whether a line holds only white space.
func Blank(line string) bool { return strings.TrimSpace(line) == "" }

// Indent counts the blanks and tabs with which a line starts.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
