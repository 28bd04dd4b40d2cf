// Package quote makes users' text safe to show: as code, on one line, or cut to length.
package quote

import (
	"regexp"
	"strings"
	"unicode"
)

var backticks = regexp.MustCompile("`+")

// Code puts a user's text into a line of Markdown, as a code span.
func Code(text string) string {
	text = OneLine(text)
	if text == "" {
		return ""
	}
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := fenceFor(text, 1)
	return fence + " " + text + " " + fence
}

// Block puts a user's text into Markdown, as a code block that it cannot end.
func Block(text string) string {
	fence := fenceFor(text, 3)
	return fence + "text\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// OneLine turns line breaks and other control characters into spaces.
func OneLine(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text))
}

// Clip shortens a text to at most so many characters.
func Clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
