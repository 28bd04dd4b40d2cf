package checks

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"landbot/internal/protocol/quote"
)

const (
	sayAgain   = "write a new READY line."
	recordAnew = "Run the check again, record it, and " + sayAgain
)

// shown makes a user's path or name safe to put in a sentence: one line, of bounded length.
func shown(text string) string {
	const most = 300
	if utf8.RuneCountInString(text) > most {
		text = string([]rune(text)[:most]) + "…"
	}
	return quote.Exact(text)
}

// pasted is a path as a command names it. One that no file system takes gets a placeholder, since a
// part of it would name another file.
func pasted(path string, asWord func(string) string) string {
	const most = 4096
	if len(path) > most {
		return "PATH"
	}
	return asWord(path)
}

func pathspec(path string) string { return pasted(path, quote.Pathspec) }

// Phrase is some of landbot's words, and the command or line that follows them, if any.
type Phrase struct{ Text, Command string }

// Phrases takes a fix apart. Users' text enters one only through shown and pasted, which leave no
// backtick in it.
func Phrases(fix string) []Phrase {
	var phrases []Phrase
	for fix != "" {
		var phrase Phrase
		phrase.Text, fix, _ = strings.Cut(fix, "`")
		phrase.Command, fix, _ = strings.Cut(fix, "`")
		phrases = append(phrases, phrase)
	}
	return phrases
}

// listed joins up to a dozen names.
func listed(names []string) string {
	const most = 12
	var parts []string
	for _, name := range names[:min(len(names), most)] {
		parts = append(parts, shown(name))
	}
	if len(names) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(parts, ", ")
}
