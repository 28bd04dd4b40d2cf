package record

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Lengths in characters, past which text is cut.
const (
	maxSubject   = 200
	maxReason    = 1000
	maxWord      = 500
	maxSignature = 8192
)

// maxWords is how many names one trailer lists. An ellipsis stands for the rest.
const maxWords = 100

// The words with which GitHub, Gitea and GitLab close or reopen the issue named next.
const issueVerb = `(?i)(clos(e[sd]?|ing)|fix(e[sd]|ing)?|resolv(e[sd]?|ing)|reopen(s|ed|ing)?|implement(s|ed|ing)?)`

// The hook links this package and writes no message, so patterns compile on first use.
var (
	hasIssueVerb    = pattern(issueVerb + `(\b|_)`)
	endsInIssueVerb = pattern(issueVerb + `[\s:]*$`)
	issueReference  = pattern(`(?i)([#!]|\bGH-|/(?:issues|pulls?|merge_requests)/)(\d)`)
	pullNumber      = pattern(` \(#\d{1,18}\)$`)
	mention         = pattern(`(^|[^A-Za-z0-9])@+`)
	skipsInBrackets = pattern(`(?i)skip|no.?ci`)
	skipsBare       = pattern(`(?i)(no)_(ci)|(skip)-(checks)`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// plainSubject is plain, but keeps a final pull request number as a reference that closes nothing.
func plainSubject(subject string) string {
	number := pullNumber().FindString(subject)
	subject = plain(strings.TrimSuffix(subject, number), maxSubject)
	if number != "" && endsInIssueVerb().MatchString(subject) {
		subject = strings.TrimRight(subject, ": ") + "."
	}
	return strings.TrimSpace(subject + number)
}

// plain makes prose one bounded line that mentions nobody, closes no issue and skips no CI. Its
// changes are visible ones, since invisible characters would defeat a search of the log.
func plain(text string, limit int) string {
	text = cut(strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), isGap), " "), limit)
	if hasIssueVerb().MatchString(text) {
		text = issueReference().ReplaceAllString(text, "$1 $2")
	}
	if skipsInBrackets().MatchString(text) {
		text = strings.NewReplacer("[", "(", "]", ")").Replace(text)
	}
	text = skipsBare().ReplaceAllString(text, "$1$3 $2$4")
	return mention().ReplaceAllString(text, "${1}(at)")
}

// isGap spares the zero-width joiners, which emoji and several scripts need.
func isGap(r rune) bool {
	return unicode.IsSpace(r) || !unicode.IsGraphic(r) && r != '\u200c' && r != '\u200d'
}

func cut(text string, limit int) string {
	for i := range text {
		limit--
		if limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// word encodes a name so that Parse gives it back unchanged.
func word[T ~string](name T) string { return escape(string(name), maxWord, "%") }

// words encodes a list of names, between spaces.
func words(names []string) string {
	var encoded []string
	for _, name := range names[:min(len(names), maxWords)] {
		encoded = append(encoded, word(name))
	}
	if len(names) > maxWords {
		encoded = append(encoded, "…")
	}
	return strings.Join(encoded, " ")
}

// link encodes a URL, in which a percent sign already starts an escape.
func link(url string) string { return escape(url, maxWord, "") }

// escape percent-encodes gaps, the bytes in also, and each character that could start a mention,
// an issue number or an instruction to CI.
func escape(text string, limit int, also string) string {
	var out strings.Builder
	for rest := cut(text, limit); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if isGap(r) || r == utf8.RuneError || strings.ContainsRune(also, r) || startsMarkup(rest) {
			for _, b := range []byte(rest[:size]) {
				fmt.Fprintf(&out, "%%%02X", b)
			}
		} else {
			out.WriteString(rest[:size])
		}
		rest = rest[size:]
	}
	return out.String()
}

func startsMarkup(text string) bool {
	switch text[0] {
	case '@', '*':
		return true
	case '[':
		return !strings.HasPrefix(text, "[bot]")
	case '#', '!':
		return len(text) > 1 && '0' <= text[1] && text[1] <= '9'
	case '-':
		const checks = "-checks:"
		return strings.EqualFold(text[:min(len(text), len(checks))], checks)
	}
	return false
}
