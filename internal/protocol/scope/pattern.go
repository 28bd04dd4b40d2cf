package scope

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// The limits on one pattern. They bound the cost of a match.
const (
	MaxPatternBytes = 1024
	MaxPatternStars = 16
)

// glob is a pattern with wildcards. head, within and tail are plain text that every match holds,
// which turns most paths away before doublestar sees them.
type glob struct {
	head, within, tail string
	expression         string
}

var onlyStarsAreSpecial = strings.NewReplacer(`\`, `\\`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`, `?`, `\?`)

func newGlob(normal string) glob {
	pieces := strings.Split(normal, "*")
	longest := slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })
	return glob{
		head: pieces[0], within: strings.Trim(longest, "/"), tail: strings.TrimPrefix(pieces[len(pieces)-1], "/"),
		expression: onlyStarsAreSpecial.Replace(normal),
	}
}

// match tries the path and each folder above it. Adding /** to the pattern would not do:
// doublestar then misses README for README*.
func (g glob) match(path string) bool {
	for ; path != "" && strings.HasPrefix(path, g.head) && strings.Contains(path, g.within); path = parent(path) {
		if strings.HasSuffix(path, g.tail) && doublestar.MatchUnvalidated(g.expression, path) {
			return true
		}
	}
	return false
}

func parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// Validate says what is wrong with a pattern, if anything.
func Validate(pattern string) error {
	_, err := normalise(pattern)
	return err
}

// normalise gives one spelling to patterns that mean the same, anchored at the root.
func normalise(pattern string) (string, error) {
	switch {
	case len(pattern) > MaxPatternBytes:
		return "", fmt.Errorf("a pattern is longer than %d bytes", MaxPatternBytes)
	case strings.TrimSpace(pattern) == "":
		return "", errors.New("a pattern is empty")
	case !utf8.ValidString(pattern) || strings.ContainsFunc(pattern, unicode.IsControl):
		return "", fmt.Errorf("pattern %q holds a control character or is not UTF-8", pattern)
	case strings.Count(pattern, "*") > MaxPatternStars:
		return "", fmt.Errorf("pattern %q holds more than %d stars", pattern, MaxPatternStars)
	}
	var segments []string
	if pattern[0] == '*' && !strings.Contains(pattern, "/") {
		segments = []string{"**"}
	}
	for segment := range strings.SplitSeq(pattern, "/") {
		rest := strings.TrimLeft(segment, "*")
		switch {
		case segment == "" || segment == ".":
		case segment == "..":
			return "", fmt.Errorf("pattern %q holds ..; write it from the repository's root", pattern)
		case len(segment)-len(rest) >= 2 && rest == "":
			segments = append(segments, "**")
		case len(segment)-len(rest) >= 2: // docs/**.md
			segments = append(segments, "**", "*"+rest)
		default:
			segments = append(segments, segment)
		}
	}
	if len(segments) == 0 {
		return "", fmt.Errorf("pattern %q names no path; write ** for every path", pattern)
	}
	segments = slices.CompactFunc(segments, func(a, b string) bool { return a == "**" && b == "**" })
	return strings.Join(withoutFolderMark(segments, strings.HasSuffix(pattern, "/")), "/"), nil
}

// withoutFolderMark makes docs/, docs/* and docs/** into docs. After a wildcard the mark stays,
// as /*, so that src/*/ does not take in the files beside those folders.
func withoutFolderMark(segments []string, marked bool) []string {
	if segments[len(segments)-1] == "**" {
		segments, marked = segments[:len(segments)-1], true
	} else if n := len(segments); !marked && segments[n-1] == "*" {
		segments, marked = segments[:n-1], true
	}
	switch n := len(segments); {
	case n > 0 && segments[n-1] == "**":
		return withoutFolderMark(segments, true)
	case n == 0 || marked && strings.Contains(segments[n-1], "*"):
		return append(segments, "*")
	}
	return segments
}

// Covers reports whether the pattern outer takes in all that the pattern inner names. It may say
// no for two wildcards that overlap in an intricate way.
func Covers(outer, inner string) bool {
	set, err := NewSet(outer)
	normal, innerErr := normalise(inner)
	// Two segments stand in for **, so that a single * cannot pass for it.
	return err == nil && innerErr == nil && set.Match(strings.ReplaceAll(normal, "**/", "*/*/")) &&
		set.Match(strings.ReplaceAll(normal, "**/", ""))
}
