package takeback

import (
	"bytes"
	"hash/maphash"
	"iter"
	"slices"
	"unicode"
)

// A file past either limit is compared only as a whole.
const (
	MaxBytes = 1 << 20
	maxLines = 50_000
)

// line is the hash of a line, a word or a pair of lines. Its lowest byte holds a line's length instead.
type line uint64

const lengthBits = 0xff

var seed = maphash.MakeSeed()

func lineOf(text []byte) line {
	return line(maphash.Bytes(seed, text))&^lengthBits | line(min(len(text), lengthBits))
}

// view is a way to see a text as a set.
type view int

// The views. None sees blank lines or line endings.
const (
	lines    view = iota // without any white space, in any order
	pairs                // of such lines that are neighbours, so that it sees where a line stands
	indented             // lines with their white space
	words
	views
)

// Text is a file that has lines. The zero Text is an empty file.
type Text struct {
	content []byte
	sets    [views][]line // each made when it is first needed, since most comparisons end at the first
}

// ReadText is nil for a file that is binary or past the limits. It keeps the content.
func ReadText(content []byte) *Text {
	if len(content) > MaxBytes || bytes.IndexByte(content, 0) >= 0 || bytes.Count(content, []byte("\n")) > maxLines {
		return nil
	}
	return &Text{content: bytes.TrimPrefix(content, []byte("\ufeff"))}
}

// neighbours gives each line, without white space, after the one before it. Zero stands for the file's start and end.
func (t *Text) neighbours() iter.Seq2[line, line] {
	return func(yield func(line, line) bool) {
		var (
			previous line
			bare     []byte
		)
		for whole := range bytes.Lines(t.content) {
			bare = bare[:0]
			for _, c := range whole {
				if c > ' ' {
					bare = append(bare, c)
				}
			}
			if len(bare) == 0 {
				continue
			}
			current := lineOf(bare)
			if !yield(previous, current) {
				return
			}
			previous = current
		}
		if previous != 0 {
			yield(previous, 0)
		}
	}
}

func pairOf(first, second line) line { return line(maphash.Comparable(seed, [2]line{first, second})) }

func (t *Text) set(v view) []line {
	if t.sets[v] != nil {
		return t.sets[v]
	}
	set := []line{}
	switch v {
	case words:
		for word := range bytes.FieldsFuncSeq(t.content, func(r rune) bool { return !unicode.IsLetter(r) }) {
			set = append(set, lineOf(word))
		}
	case indented:
		for whole := range bytes.Lines(t.content) {
			if len(bytes.TrimSpace(whole)) > 0 {
				set = append(set, lineOf(bytes.TrimRight(whole, "\r\n")))
			}
		}
	default:
		for previous, current := range t.neighbours() {
			if v == pairs {
				set = append(set, pairOf(previous, current))
			} else if current != 0 {
				set = append(set, current)
			}
		}
	}
	slices.Sort(set)
	t.sets[v] = slices.Compact(set)
	return t.sets[v]
}

// around lists the lines of t between which another text has put something.
func (t *Text) around(other *Text) []line {
	var edges []line
	for previous, current := range t.neighbours() {
		if !other.has(pairs, pairOf(previous, current)) {
			edges = append(edges, previous, current)
		}
	}
	return slices.DeleteFunc(edges, func(l line) bool { return l == 0 })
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
