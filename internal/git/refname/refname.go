// Package refname matches refs against the patterns that protect them. It does no I/O.
package refname

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The folders of branches and tags.
const (
	Heads = "refs/heads/"
	Tags  = "refs/tags/"
)

// Matches reports whether ref lies in the folder and matches a pattern, which may itself start
// with the folder. Only * (within a segment) and ** are special.
func Matches(folder string, patterns []string, ref string) bool {
	name, inside := strings.CutPrefix(ref, folder)
	return inside && slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(literal.Replace(strings.TrimPrefix(pattern, folder)), name)
	})
}

// Protected is Matches for branches. No pattern takes in landbot's own, which hold unsigned candidates.
func Protected(patterns []string, ref string) bool {
	return !strings.HasPrefix(ref, Heads+"landbot/") && Matches(Heads, patterns, ref)
}

var literal = strings.NewReplacer(`\`, `\\`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`, `?`, `\?`)

// Branch is the full ref of a branch, given by either name.
func Branch(name string) string { return Heads + strings.TrimPrefix(name, Heads) }

// Short is a branch's or tag's everyday name.
func Short(ref string) string { return strings.TrimPrefix(strings.TrimPrefix(ref, Heads), Tags) }
