package git

import (
	"io"
	"strings"

	"landbot/internal/lazy"
)

// progressLine admits no control character, since a remote writes some of these lines.
var progressLine = lazy.Regexp(`^(?:remote: )?((?:[A-Z][a-z]+ (?:objects|deltas|connectivity):|Total) +[0-9][ -~]*?) *$`)

// progressFilter hands the lines of git's progress to show, and writes all others to rest. Those
// are a list of the new branches, or an error that is reported in its place.
type progressFilter struct {
	show func(string)
	rest io.Writer
	line []byte
}

func (f *progressFilter) Write(text []byte) (int, error) {
	for _, c := range text {
		f.line = append(f.line, c)
		if c == '\r' || c == '\n' {
			f.flush()
		}
	}
	return len(text), nil
}

func (f *progressFilter) flush() {
	if len(f.line) == 0 {
		return
	}
	match := progressLine().FindStringSubmatch(strings.TrimRight(string(f.line), "\r\n"))
	if match != nil {
		f.show(match[1])
	} else {
		_, _ = f.rest.Write(f.line) // a buffer
	}
	f.line = f.line[:0]
}
