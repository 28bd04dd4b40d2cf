package quote

import (
	"regexp"
	"strings"
	"unicode"
)

// escape matches a terminal's sequences: colours and moves, titles and links, and the short ones.
var escape = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])`)

// Output is what a command printed, as valid UTF-8 that cannot steer a terminal.
func Output(printed string) string {
	text := strings.ReplaceAll(escape.ReplaceAllString(printed, ""), "\r\n", "\n")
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
