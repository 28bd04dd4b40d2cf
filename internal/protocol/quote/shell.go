package quote

import (
	"regexp"
	"strconv"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\pL\pN_./+@:=,-]+$`)

// Shell makes a text one word of a command that someone will paste. The word means exactly that
// text, stands on one line, and holds no backtick, so it also fits a code span.
func Shell(text string) string {
	switch {
	case plainWord.MatchString(text):
		return text
	case Exact(text) == text:
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	word := []byte("$'")
	for _, b := range []byte(text) {
		if b >= ' ' && b <= '~' && !strings.ContainsRune("'\\`", rune(b)) {
			word = append(word, b)
		} else {
			word = append(word, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		}
	}
	return string(word) + "'"
}

// Pathspec is Shell for a path that git would otherwise read as a pattern.
func Pathspec(path string) string {
	if strings.ContainsAny(path, `*?[\`) || strings.HasPrefix(path, ":") {
		path = ":(literal)" + path
	}
	return Shell(path)
}

// Exact is a text as it is, if a sentence can show it so; and otherwise in quotes, with escapes.
func Exact(text string) string {
	quoted := strings.ReplaceAll(strconv.Quote(text), "`", `\x60`)
	if text == "" || quoted != `"`+text+`"` || text != strings.TrimSpace(text) {
		return quoted
	}
	return text
}
