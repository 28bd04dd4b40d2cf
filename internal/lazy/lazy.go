// Package lazy puts off compiling a pattern until its first use. Every command would otherwise
// pay, at its start, for the patterns of all the others.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles its pattern at the first call.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
