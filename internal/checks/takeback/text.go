package takeback

import (
	"bytes"
	"hash/maphash"
	"slices"
)

// A file past either limit is compared only as a whole.
const (
	MaxBytes = 2 << 20
	maxLines = 50_000
)

// line is the hash of a line, or of two. Its lowest byte holds a single line's length instead.
type line uint64

const lengthBits = 0xff

var seed = maphash.MakeSeed()

func lineOf(text []byte) line {
	return line(maphash.Bytes(seed, text))&^lengthBits | line(min(len(text), lengthBits))
}

// view is a way to see a text as a set.
type view int

// The views, from the most forgiving. None sees blank lines or line endings.
const (
	lines    view = iota // without any white space, in any order
	pairs                // of such lines that are neighbours, so that it sees where a line stands
	indented             // with their white space
	views
)

// Text is a file's lines, reduced to what comparing them needs. The zero Text is an empty file.
type Text struct {
	seen   [views][]line
	sorted [views]bool
}

// ReadText is nil for a file that is binary or past the limits.
func ReadText(content []byte) *Text {
	if len(content) > MaxBytes || bytes.IndexByte(content, 0) >= 0 {
		return nil
	}
	var (
		text     Text
		previous line // zero stands for the file's start and end
		bare     []byte
	)
	for whole := range bytes.Lines(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		bare = bare[:0]
		for _, c := range whole {
			if c > ' ' {
				bare = append(bare, c)
			}
		}
		if len(bare) == 0 {
			continue
		}
		if len(text.seen[lines]) == maxLines {
			return nil
		}
		current := lineOf(bare)
		text.seen[lines] = append(text.seen[lines], current)
		text.seen[pairs] = append(text.seen[pairs], pairOf(previous, current))
		text.seen[indented] = append(text.seen[indented], lineOf(bytes.TrimRight(whole, "\r\n")))
		previous = current
	}
	if previous != 0 {
		text.seen[pairs] = append(text.seen[pairs], pairOf(previous, 0))
	}
	return &text
}

func pairOf(first, second line) line { return line(maphash.Comparable(seed, [2]line{first, second})) }

// set sorts a view when it is first needed. Most comparisons end at the first.
func (t *Text) set(v view) []line {
	if !t.sorted[v] {
		slices.Sort(t.seen[v])
		t.seen[v], t.sorted[v] = slices.Compact(t.seen[v]), true
	}
	return t.seen[v]
}

func (t *Text) has(v view, l line) bool {
	_, found := slices.BinarySearch(t.set(v), l)
	return found
}

func (t *Text) hasAny(v view, some []line) bool {
	return slices.ContainsFunc(some, func(l line) bool { return t.has(v, l) })
}

func (t *Text) hasAll(v view, some []line) bool {
	return !slices.ContainsFunc(some, func(l line) bool { return !t.has(v, l) })
}

// beyond lists what t has and other lacks.
func (t *Text) beyond(v view, other *Text) []line {
	var extra []line
	theirs := other.set(v)
	for _, l := range t.set(v) {
		for len(theirs) > 0 && theirs[0] < l {
			theirs = theirs[1:]
		}
		if len(theirs) == 0 || theirs[0] != l {
			extra = append(extra, l)
		}
	}
	return extra
}
