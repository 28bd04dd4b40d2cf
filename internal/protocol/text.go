package protocol

import (
	"errors"
	"fmt"
	"strings"
)

// The limits on one pull request body, comment or review.
const (
	MaxText    = 256 << 10 // bytes; GitHub's own limit is 65,536 characters
	MaxNesting = 100       // columns of quote marks, list markers and their indentation
	MaxLines   = 200       // protocol lines and near misses
)

// ParseText returns every line that counts in a Markdown text, and every near miss, in order.
func ParseText(markdown string) []Line {
	lower := strings.ToLower(markdown)
	if !mentionsProtocol(lower) {
		return nil
	}
	if len(markdown) > MaxText {
		return unread(lower, fmt.Sprintf("The text is longer than %d KiB", MaxText>>10))
	}
	markdown = tidy(markdown)
	if nestsTooDeep(markdown) {
		return unread(lower, "The text nests quotes or lists too deeply")
	}
	rows := visibleRows(markdown)
	var lines []Line
	var rowOf []int
	for i, row := range rows {
		if row.kind == listingRow || !mentionsProtocol(strings.ToLower(row.text)) {
			continue
		}
		if line, ok := readLine(row.text); ok {
			lines, rowOf = append(lines, line), append(rowOf, i)
		}
		if len(lines) > MaxLines {
			return unread(lower, fmt.Sprintf("The text holds more than %d protocol lines", MaxLines))
		}
	}
	return withBriefs(lines, rowOf, rows)
}

// ParseLine reads one line from the command line. A near miss comes back with its Fault set.
func ParseLine(text string) (Line, error) {
	switch lines := ParseText(strings.TrimSpace(text)); len(lines) {
	case 0:
		return Line{}, errors.New("not a protocol line; expected, as one quoted argument: " + Line{Verb: Ready}.form())
	case 1:
		return lines[0], nil
	default:
		return Line{}, fmt.Errorf("one argument holds %d protocol lines; give each as its own", len(lines))
	}
}

func mentionsProtocol(lower string) bool {
	return strings.Contains(lower, "epic") || strings.Contains(lower, "paused")
}

// unread answers a text that is past a limit, if a verb in it suggests that someone awaits an answer.
func unread(lower, cause string) []Line {
	for _, verb := range []Verb{Ready, Approve, Cancel, Blocked, Paused, Grant, Brief, Revert, After, Answer} {
		word := strings.ToLower(string(verb))
		if verb == Brief {
			word = "branch"
		}
		if strings.Contains(lower, word) {
			return []Line{{Verb: verb, Fault: &Fault{
				Cause: cause + ", so it was not read.",
				Fix:   "Write the protocol line in a short comment of its own.",
			}}}
		}
	}
	return nil
}
