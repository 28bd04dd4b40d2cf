package checks

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	sayAgain   = "write a new READY line."
	recordAnew = "Run the check again, record it, and " + sayAgain
)

var plainWord = regexp.MustCompile(`^[\pL\pN_./+@:=,-]+$`)

// shown makes a user's path or name safe to put in a sentence: one line, of bounded length.
func shown(text string) string {
	const most = 300
	if utf8.RuneCountInString(text) > most {
		text = string([]rune(text)[:most]) + "…"
	}
	if quoted := strconv.Quote(text); text == "" || quoted[1:len(quoted)-1] != text {
		return quoted
	}
	return text
}

// shellWord quotes a user's path for a command that a worker will paste.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(shown(text), "'", `'\''`) + "'"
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
