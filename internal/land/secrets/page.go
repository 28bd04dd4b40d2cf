package secrets

import (
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	pageSize = 256 << 10
	// pageOverlap is longer than any credential, so that each lies whole within some page.
	pageOverlap = 16 << 10
	// maxKnownLines bounds memory. Later lines of a longer file are scanned as if they were new.
	maxKnownLines = 500_000
)

// readPages calls visit with overlapping pieces of a file, and the number of each one's first line.
func readPages(file io.Reader, buffer []byte, visit func(text []byte, firstLine int) error) error {
	filled, err := io.ReadFull(file, buffer[:2])
	if start := string(buffer[:filled]); start == "\xff\xfe" || start == "\xfe\xff" {
		utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()
		file, filled = transform.NewReader(io.MultiReader(bytes.NewBufferString(start), file), utf16), 0
	}
	for line := 1; ; {
		if err == nil {
			var n int
			n, err = io.ReadFull(file, buffer[filled:])
			filled += n
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return visit(buffer[:filled], line)
		}
		if err != nil {
			return err
		}
		end := lineStartNear(buffer, filled)
		if err := visit(buffer[:end], line); err != nil {
			return err
		}
		next := lineStartNear(buffer, end-pageOverlap)
		line += bytes.Count(buffer[:next], []byte("\n"))
		filled = copy(buffer, buffer[next:])
	}
}

// lineStartNear is the start of the line that holds offset, or offset itself in a very long line.
func lineStartNear(text []byte, offset int) int {
	from := offset - pageOverlap
	if newline := bytes.LastIndexByte(text[from:offset], '\n'); newline >= 0 {
		return from + newline + 1
	}
	return offset
}

var lineSeed = maphash.MakeSeed()

// lineSet remembers lines, but not their indentation or line ending.
type lineSet map[uint64]struct{}

func lineHash(line []byte) uint64 { return maphash.Bytes(lineSeed, bytes.TrimSpace(line)) }

func (s lineSet) add(text []byte) {
	for line := range bytes.Lines(text) {
		if len(s) < maxKnownLines {
			s[lineHash(line)] = struct{}{}
		}
	}
}

func (s lineSet) has(line []byte) bool {
	_, found := s[lineHash(line)]
	return found
}

// page is a piece of a file, ready for searching. Its lines count from 0.
type page struct {
	text   []byte
	folded []byte // text in ASCII lower case, which keeps the offsets
	starts []int  // of each line, and then the end of the text
	added  []bool // for each line
}

// load reuses the page for another text, and reports whether that adds any line to those known.
func (p *page) load(text []byte, known lineSet) bool {
	p.starts, p.added = append(p.starts[:0], 0), p.added[:0]
	for line := range bytes.Lines(text) {
		p.starts = append(p.starts, p.starts[len(p.added)]+len(line))
		p.added = append(p.added, !known.has(line))
	}
	p.text, p.folded = append(p.text[:0], text...), append(p.folded[:0], text...)
	for i, c := range text {
		switch {
		case c == 0: // it ends a string in a binary file, as a space ends a word for the rules
			p.text[i] = ' '
		case 'A' <= c && c <= 'Z':
			p.folded[i] += 'a' - 'A'
		}
	}
	return slices.Contains(p.added, true)
}

// span is the lines from first to last, inclusive.
type span struct{ first, last int }

func (p *page) whole() span { return span{0, len(p.added) - 1} }

func (p *page) lineAt(offset int) int {
	next, _ := slices.BinarySearch(p.starts, min(offset, len(p.text)-1)+1)
	return next - 1
}

func (p *page) lines(s span) []byte { return p.text[p.starts[s.first]:p.starts[s.last+1]] }

func (p *page) adds(s span) bool {
	return slices.Contains(p.added[s.first:min(s.last+1, len(p.added))], true)
}
