// Package scope matches repository paths against patterns. It does no I/O.
//
// Only * (within a segment) and ** are special. A pattern is anchored at the root, unless it
// starts with * and holds no slash. A pattern that matches a folder covers all below it.
package scope

import (
	"encoding/json"
	"slices"
	"strings"
)

// Set is a list of patterns. The zero Set matches nothing.
type Set struct {
	patterns []string
	literals map[string]bool
	globs    []glob
	folded   bool
}

// NewSet compiles patterns.
func NewSet(patterns ...string) (Set, error) { return newSet(patterns, false) }

// NewFoldedSet compiles patterns that ignore letter case.
func NewFoldedSet(patterns ...string) (Set, error) { return newSet(patterns, true) }

// MustSet is NewSet for patterns that are known to be valid.
func MustSet(patterns ...string) Set {
	set, err := NewSet(patterns...)
	if err != nil {
		panic(err)
	}
	return set
}

func newSet(patterns []string, folded bool) (Set, error) {
	if len(patterns) == 0 {
		return Set{}, nil
	}
	set := Set{patterns: slices.Clone(patterns), literals: map[string]bool{}, folded: folded}
	for _, pattern := range patterns {
		normal, err := normalise(pattern)
		if err != nil {
			return Set{}, err
		}
		normal = set.fold(normal)
		if strings.Contains(normal, "*") {
			set.globs = append(set.globs, newGlob(normal))
		} else {
			set.literals[normal] = true
		}
	}
	return set, nil
}

// fold goes through upper case, since some letters (the long s) meet their twins only there.
func (s Set) fold(text string) string {
	if !s.folded {
		return text
	}
	return strings.ToLower(strings.ToUpper(text))
}

// Match reports whether a pattern matches the path, or a folder above it.
func (s Set) Match(path string) bool {
	path = s.fold(path)
	if len(s.literals) > 0 {
		for at := path; at != ""; at = parent(at) {
			if s.literals[at] {
				return true
			}
		}
	}
	return slices.ContainsFunc(s.globs, func(g glob) bool { return g.match(path) })
}

// Patterns returns the patterns as they were written.
func (s Set) Patterns() []string { return slices.Clone(s.patterns) }

// MarshalJSON lists the patterns in a form that is the same for any order or spelling.
func (s Set) MarshalJSON() ([]byte, error) {
	meaning := make([]string, len(s.patterns))
	for i, pattern := range s.patterns {
		normal, _ := normalise(pattern) // validated when the set was made
		meaning[i] = s.fold(normal)
	}
	slices.Sort(meaning)
	return json.Marshal(slices.Compact(meaning))
}

// Empty reports whether the set has no patterns.
func (s Set) Empty() bool { return len(s.patterns) == 0 }
