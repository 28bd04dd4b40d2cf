package protocol

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"landbot/internal/lazy"

	"github.com/yuin/goldmark/util"
)

// emphasis holds the characters that make text bold, italic or code.
const emphasis = "*_`"

var (
	link      = lazy.Regexp(`\[([^\[\]]*)\]\(<?([^\s()<>]*)>?(?:\s+"[^"]*")?\)`)
	struckOut = lazy.Regexp(`~~[^~]+~~`)
	noMarks   = strings.NewReplacer("*", "", "`", "")
)

// plainWords returns a row's words without their dressing. A link to a pull request that follows
// a word of hexadecimal digits, where a READY line has its URL, gives its address; any other link
// gives its text.
func plainWords(text string) []string {
	text = noMarks.Replace(unescape(struckOut().ReplaceAllString(text, "")))
	var words []string
	add := func(part string) {
		for word := range strings.FieldsSeq(part) {
			word = bare(word)
			if word != "" {
				words = append(words, word)
			}
		}
	}
	at := 0
	for _, found := range link().FindAllStringSubmatchIndex(text, -1) {
		add(text[at:found[0]])
		at = found[1]
		label, address := text[found[2]:found[3]], text[found[4]:found[5]]
		if len(words) > 0 && isHex(words[len(words)-1]) && pullAddress.MatchString(address) {
			label = address
		}
		add(label)
	}
	add(text[at:])
	return words
}

// bare strips a word of underscores and final punctuation, and a URL or sha of its <>.
func bare(word string) string {
	word = strings.TrimRight(strings.TrimLeft(word, "_"), "_.,;:!")
	if inner, ok := strings.CutPrefix(word, "<"); ok && strings.HasSuffix(inner, ">") {
		inner = inner[:len(inner)-1]
		if strings.Contains(inner, "://") || isHex(inner) || strings.EqualFold(inner, "pending") {
			return inner
		}
	}
	return word
}

func unescape(text string) string { return string(util.UnescapePunctuations([]byte(text))) }

func isHex(word string) bool {
	return len(word) >= 4 && strings.Trim(word, "0123456789abcdefABCDEF") == ""
}

// tail returns what follows the head of a row, with its own stars and underscores, but without
// those that close emphasis which the head opened. head matches from the row's start.
func tail(text string, head *regexp.Regexp) string {
	opening := head.FindString(text)
	var open []byte
	for word := range strings.FieldsSeq(opening) {
		rest := strings.TrimLeft(word, emphasis)
		open = append(open, word[:len(word)-len(rest)]...)
		closers := 0
		for _, r := range rest[len(strings.TrimRight(rest, emphasis+":")):] {
			if r != ':' {
				closers++
			}
		}
		open = open[:max(len(open)-closers, 0)]
	}
	slices.Reverse(open)
	rest := strings.TrimSpace(text[len(opening):])
	for _, closing := range []string{string(open), string(open) + "."} {
		if inner, ok := strings.CutSuffix(rest, closing); ok {
			return strings.TrimSpace(inner)
		}
	}
	return strings.Replace(rest, string(open), "", 1)
}

// excerpt quotes a writer's words in a fault, briefly.
func excerpt(text string) string {
	const most = 80
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return strconv.Quote(text)
}
