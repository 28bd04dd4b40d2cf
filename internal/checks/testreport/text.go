package testreport

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	gap = "\n[…]\n"
	// An excerpt keeps this much at each end: a panic says most at its start, an assertion at its end.
	endBytes = (MaxOutputBytes - len(gap)) / 2
)

var (
	// XML cannot hold the escape character, so pytest spells it out and gotestsum replaces it.
	colour = regexp.MustCompile(`(\x1b|#x1B|\x{FFFD})\[[0-9;?]*[A-Za-z]`)
	// With -v, Go says which test each stretch of output belongs to.
	goSignpost = regexp.MustCompile(`(?m)^=== (RUN|PAUSE|CONT|NAME) .*\n?`)
)

// excerpt keeps the start and the end of a text of any length.
type excerpt struct {
	head, tail []byte
	cut        bool
}

func (e *excerpt) add(text string) {
	fits := min(len(text), endBytes-len(e.head))
	e.head, text = append(e.head, text[:fits]...), text[fits:]
	e.cut = e.cut || len(e.tail)+len(text) > endBytes
	e.tail = append(e.tail, text[max(0, len(text)-endBytes):]...)
	e.tail = e.tail[max(0, len(e.tail)-endBytes):]
}

// addLines adds a text so that the next one starts on a line of its own.
func (e *excerpt) addLines(text string) {
	text = strings.TrimLeft(strings.TrimRightFunc(text, unicode.IsSpace), "\r\n")
	if text != "" {
		e.add(text)
		e.add("\n")
	}
}

func (e *excerpt) size() int {
	if e.cut {
		return MaxOutputBytes
	}
	return len(e.head) + len(e.tail)
}

func (e *excerpt) String() string {
	if e.cut {
		return string(e.head) + gap + string(e.tail)
	}
	return string(e.head) + string(e.tail)
}

// cleanOutput leaves plain text that a database and a terminal both take. It never adds a byte.
func cleanOutput(text string) string {
	text = goSignpost.ReplaceAllString(colour.ReplaceAllString(text, ""), "")
	text = strings.Map(func(r rune) rune {
		if r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	return strings.TrimRightFunc(text, unicode.IsSpace)
}

// cleanName makes a name one bounded line. A long one ends in its digest, and so stays its own.
func cleanName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name)
	name = strings.TrimSpace(name) // as the config does with a quarantined one
	if len(name) <= MaxNameBytes {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	ending := fmt.Sprintf("…%x", digest[:8])
	return strings.ToValidUTF8(name[:MaxNameBytes-len(ending)], "") + ending
}
