// Package runlog says what is kept of a run's output, and for how long.
package runlog

import (
	"regexp"
	"strings"
	"time"
	"unicode"
)

const (
	// Lifetime is how long a log is kept.
	Lifetime = 30 * 24 * time.Hour
	// Room is how many bytes the logs in one place may take. The oldest go first.
	Room = 128 << 20
	// LeastSize is what even the smallest log counts as, so that Room bounds their number too.
	LeastSize = 32 << 10
)

// escape matches a terminal's sequences: colours and moves, titles and links, and the short ones.
var escape = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])`)

// Text is a worker's output as valid UTF-8 that cannot steer a terminal.
func Text(output []byte) string {
	text := strings.ReplaceAll(escape.ReplaceAllString(string(output), ""), "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, "\uFFFD"))
}
