package hazard

import (
	"bufio"
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"slices"

	"landbot/internal/git/object"
)

// Mark is in every file that holds conflict markers.
const Mark = "<<<<<<<"

const (
	markerSize = len(Mark) // git's own; an attribute or a nested conflict makes it longer
	binaryPeek = 8000      // git takes a file for binary if so many bytes hold a NUL, and writes no markers there
	// These two bound memory, whatever a file holds.
	maxSets = 1000
	maxOpen = 8
)

var seed = maphash.MakeSeed()

// Markers is a complete set of conflict markers.
type Markers struct {
	Path        string
	First, Last int // its lines
}

// MarkerSet is a complete set in some file.
type MarkerSet struct {
	first, last  int
	size         int
	divided      bool
	labels, body uint64 // hashes of its outer lines, and of all
}

// MarkerScanner finds the sets in one file after another. The zero value is ready for use.
type MarkerScanner struct{ lines *bufio.Reader }

// Scan reads a file of any size.
func (s *MarkerScanner) Scan(file io.Reader) ([]MarkerSet, error) {
	if s.lines == nil {
		s.lines = bufio.NewReaderSize(nil, 64<<10)
	}
	s.lines.Reset(file)
	start, err := s.lines.Peek(binaryPeek)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.IndexByte(start, 0) >= 0 {
		return nil, nil
	}
	var found sets
	for number, continued := 0, false; len(found.complete) < maxSets; {
		line, err := s.lines.ReadSlice('\n')
		if !continued {
			number++
			found.see(line, number)
		}
		continued = errors.Is(err, bufio.ErrBufferFull)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !continued {
			return nil, err
		}
	}
	return found.complete, nil
}

// sets is the state of one Scan. Sets nest only with markers of different sizes.
type sets struct{ open, complete []MarkerSet }

func (s *sets) see(line []byte, number int) {
	if number == 1 {
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
	}
	if len(s.open) == 0 && !bytes.HasPrefix(line, []byte("<")) {
		return
	}
	line = bytes.TrimRight(line, " \t\r\n")
	hash := maphash.Bytes(seed, line)
	for i := range s.open {
		s.open[i].body = maphash.Comparable(seed, [2]uint64{s.open[i].body, hash})
	}
	sign, size := markerOf(line)
	at := slices.IndexFunc(s.open, func(set MarkerSet) bool { return set.size == size })
	switch {
	case sign == '<' && at >= 0:
		s.open[at] = MarkerSet{first: number, size: size, labels: hash, body: hash}
	case sign == '<':
		s.open = append(s.open[max(0, len(s.open)+1-maxOpen):], MarkerSet{first: number, size: size, labels: hash, body: hash})
	case sign == '=' && at >= 0:
		s.open[at].divided = true
	case sign == '>' && at >= 0:
		set := s.open[at]
		set.last, set.labels = number, maphash.Comparable(seed, [2]uint64{set.labels, hash})
		s.open = slices.Delete(s.open, at, at+1)
		if set.divided {
			s.complete = append(s.complete, set)
		}
	}
}

// markerOf is zero for a line that is no marker. Git labels the outer ones. Without a label, a long
// row of their signs is rather an underline or a ruler.
func markerOf(line []byte) (sign byte, size int) {
	for size < len(line) && line[size] == line[0] {
		size++
	}
	bare := size == len(line)
	switch {
	case size < markerSize:
	case line[0] == '=' && bare, line[0] != '=' && (bare && size == markerSize || !bare && line[size] == ' '):
		return line[0], size
	}
	return 0, 0
}

// Marked is a changed file, with its sets before and after.
type Marked struct {
	object.Change
	Before, After []MarkerSet
}

// AddedMarkers lists the sets that the branch did not have. Each old set excuses one new one, and
// those that are most alike are paired first.
func AddedMarkers(files []Marked) []Markers {
	type likeness struct {
		place string
		hash  uint64
	}
	moved := func(file Marked) string {
		if file.Added() || file.Deleted() {
			return ""
		}
		return file.Path
	}
	files = slices.Clone(files)
	for _, like := range []func(Marked, MarkerSet) likeness{
		func(file Marked, set MarkerSet) likeness { return likeness{file.Path, set.body} },     // it stayed
		func(_ Marked, set MarkerSet) likeness { return likeness{"", set.body} },               // it moved
		func(file Marked, set MarkerSet) likeness { return likeness{moved(file), set.labels} }, // its sides were edited
	} {
		had, has := map[likeness]int{}, map[likeness]int{}
		take := func(from map[likeness]int, file Marked, sets []MarkerSet) []MarkerSet {
			return slices.DeleteFunc(slices.Clone(sets), func(set MarkerSet) bool {
				from[like(file, set)]--
				return from[like(file, set)] >= 0
			})
		}
		for _, file := range files {
			for _, set := range file.Before {
				had[like(file, set)]++
			}
			for _, set := range file.After {
				has[like(file, set)]++
			}
		}
		for i, file := range files {
			files[i].After, files[i].Before = take(had, file, file.After), take(has, file, file.Before)
		}
	}
	var added []Markers
	for _, file := range files {
		for _, set := range file.After {
			added = append(added, Markers{Path: file.Path, First: set.first, Last: set.last})
		}
	}
	return added
}
