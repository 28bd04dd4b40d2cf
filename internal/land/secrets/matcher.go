package secrets

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// matcher applies one rule as gitleaks' detector does. That is not linked, since it brings archive
// readers and report writers that slow every start; a test holds the two to the same findings.
type matcher struct {
	pattern    *regexp.Regexp
	group      int     // holds the secret; 0 for the first that is not empty
	entropy    float64 // that a secret must exceed, if set
	allowlists []allowlist
}

// finding is a credential in a text.
type finding struct {
	secret string
	start  int // of the secret
}

// candidate is a match, as allowlists see it.
type candidate struct{ path, lines, match, secret string }

func newMatcher(rule ruleSource, forAll allowlistSource) (*matcher, error) {
	m := &matcher{pattern: regexp.MustCompile(rule.Regex), group: rule.SecretGroup, entropy: rule.Entropy}
	for _, source := range append([]allowlistSource{forAll}, rule.Allowlists...) {
		list, err := newAllowlist(source)
		if err != nil {
			return nil, fmt.Errorf("gitleaks rule %s: %w", rule.ID, err)
		}
		m.allowlists = append(m.allowlists, list)
	}
	return m, nil
}

func (m *matcher) find(text, path string) (findings []finding) {
	if slices.ContainsFunc(m.allowlists, func(list allowlist) bool { return list.skips(path) }) {
		return nil
	}
	var last, lineStart, lineEnd int // of the last match, so that a long line is walked once
	for _, at := range m.pattern.FindAllStringIndex(text, -1) {
		match := strings.TrimLeft(text[at[0]:at[1]], "\n")
		start := at[1] - len(match)
		match = strings.TrimRight(match, "\n")
		end := start + len(match)
		if end > lineEnd {
			rest, _, _ := strings.Cut(text[end:], "\n")
			lineEnd = end + len(rest)
		}
		newline := strings.LastIndexByte(text[last:start], '\n')
		if newline >= 0 {
			lineStart = last + newline + 1
		}
		last = start
		c := candidate{path: path, lines: text[lineStart:lineEnd], match: match, secret: m.secretIn(match)}
		plain := m.entropy != 0 && entropyOf(c.secret) <= m.entropy
		if !plain && !slices.ContainsFunc(m.allowlists, func(list allowlist) bool { return list.allows(c) }) {
			findings = append(findings, finding{c.secret, start + strings.LastIndex(match, c.secret)})
		}
	}
	return findings
}

func (m *matcher) secretIn(match string) string {
	for group, text := range m.pattern.FindStringSubmatch(match) {
		if group > 0 && (group == m.group || m.group == 0 && text != "") {
			return text
		}
	}
	return match
}

// entropyOf is Shannon's, in bits. The rules' thresholds assume that characters are counted against
// the length in bytes.
func entropyOf(text string) (bits float64) {
	characters := []rune(text)
	slices.Sort(characters)
	for len(characters) > 0 {
		count, _ := slices.BinarySearch(characters, characters[0]+1)
		share := float64(count) / float64(len(text))
		bits, characters = bits-share*math.Log2(share), characters[count:]
	}
	return bits
}

// allowlist says which matches are no credentials.
type allowlist struct {
	allowlistSource
	// patterns is not given the stop words, of which it would make an index of many megabytes.
	patterns *gitleaks.Allowlist
}

func newAllowlist(source allowlistSource) (allowlist, error) {
	compile := func(patterns []string) (compiled []*regexp.Regexp) {
		for _, pattern := range patterns {
			compiled = append(compiled, regexp.MustCompile(pattern))
		}
		return compiled
	}
	list := allowlist{source, &gitleaks.Allowlist{Paths: compile(source.Paths), Regexes: compile(source.Regexes)}}
	list.StopWords = nil
	for _, word := range source.StopWords {
		list.StopWords = append(list.StopWords, strings.ToLower(word))
	}
	if len(source.Paths)+len(source.Regexes) == 0 {
		return list, nil
	}
	return list, list.patterns.Validate()
}

func (a allowlist) needsAll() bool { return strings.EqualFold(a.Condition, "and") }

// skips reports whether a file's name is enough to allow all that it holds.
func (a allowlist) skips(path string) bool { return !a.needsAll() && a.patterns.PathAllowed(path) }

func (a allowlist) allows(c candidate) bool {
	target := c.secret
	switch a.RegexTarget {
	case "match":
		target = c.match
	case "line":
		target = c.lines
	}
	folded := strings.ToLower(c.secret)
	stopped := slices.ContainsFunc(a.StopWords, func(word string) bool { return strings.Contains(folded, word) })
	if !a.needsAll() {
		return stopped || a.patterns.RegexAllowed(target)
	}
	return (stopped || len(a.StopWords) == 0) && (len(a.Paths) == 0 || a.patterns.PathAllowed(c.path)) &&
		(len(a.Regexes) == 0 || a.patterns.RegexAllowed(target))
}
