package submit

import (
	"fmt"
	"strings"

	"landbot/internal/protocol/quote"
)

// mostNamed is how many paths a message names.
const mostNamed = 12

// stop is why submit cannot go on, and then what to do about it.
type stop struct{ problem, fix string }

func (s stop) Error() string { return s.problem + "\n" + s.fix }

// listed names paths in a sentence.
func listed(paths []string) string {
	text := quote.OneLine(strings.Join(paths[:min(len(paths), mostNamed)], ", "))
	if len(paths) > mostNamed {
		text += fmt.Sprintf(", and %d more", len(paths)-mostNamed)
	}
	return text
}

// gitOn is a git command on paths, which works in the worker's folder. With too many to name, it
// takes the whole checkout.
func (c *checkout) gitOn(command string, paths []string) string {
	prefix := "git "
	if c.folder != "" {
		prefix += "-C " + quote.Shell(c.git.Dir()) + " "
	}
	if len(paths) > mostNamed {
		paths = []string{"."}
	}
	words := make([]string, len(paths))
	for i, path := range paths {
		words[i] = quote.Pathspec(path)
	}
	return prefix + command + " -- " + strings.Join(words, " ")
}
