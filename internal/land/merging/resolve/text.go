package resolve

import (
	"bytes"
	"cmp"
	"strings"

	"landbot/internal/land/merging/lines"
)

const byteOrderMark = "\ufeff"

// version is a file without the two things that would make an insertion at either end look like a
// change to the line there: a byte order mark, and a missing last newline.
type version struct {
	lines        []string
	marked, open bool
}

type versions struct{ base, ours, theirs version }

func read(base, ours, theirs []byte) (versions, bool) {
	var all [3]version
	for i, content := range [][]byte{base, ours, theirs} {
		split, isText := lines.Split(content)
		if !isText {
			return versions{}, false
		}
		content, marked := bytes.CutPrefix(content, []byte(byteOrderMark))
		if marked {
			split, _ = lines.Split(content)
		}
		open := len(content) > 0 && !bytes.HasSuffix(content, []byte("\n"))
		if open {
			split[len(split)-1] += cmp.Or(newline(content), newline(ours), newline(theirs), "\n")
		}
		all[i] = version{split, marked, open}
	}
	return versions{all[0], all[1], all[2]}, true
}

// newline is how a text's last whole line ends, if it has one.
func newline(content []byte) string {
	whole := content[:bytes.LastIndexByte(content, '\n')+1]
	switch {
	case bytes.HasSuffix(whole, []byte("\r\n")):
		return "\r\n"
	case len(whole) > 0:
		return "\n"
	}
	return ""
}

// write puts back what read took away, as the side that changed it has it.
func (v versions) write(merged []string) []byte {
	text := []byte(strings.Join(merged, ""))
	if changed(v.base.open, v.ours.open, v.theirs.open) {
		text = bytes.TrimSuffix(text, []byte(newline(text)))
	}
	if changed(v.base.marked, v.ours.marked, v.theirs.marked) {
		text = append([]byte(byteOrderMark), text...)
	}
	return text
}

func changed(base, ours, theirs bool) bool {
	if ours != base {
		return ours
	}
	return theirs
}

// ending is the white space after a line's last word.
func ending(text string) string { return text[len(strings.TrimRight(text, " \t\r\n")):] }
