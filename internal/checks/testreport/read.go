package testreport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on the reports of one run. Input past one of these is refused.
const (
	MaxBytes     = 64 << 20 // in all files
	MaxFiles     = 10_000
	MaxTests     = 200_000  // with breakages; subtests and parameters count with their parent
	MaxIDBytes   = 32 << 20 // in the IDs of all tests
	MaxLineBytes = 8 << 20  // in one line of JSON, or one tag or text of XML
	MaxNesting   = 64       // of XML elements
)

// The limits on what is kept. What lies past one of these is cut.
const (
	MaxNameBytes      = 1 << 10 // in one group or name
	MaxOutputBytes    = 8 << 10 // for one test or breakage
	MaxAllOutputBytes = 1 << 20
)

// Each error of this package completes the sentence "The file …".
var (
	errEmpty    = errors.New("is empty")
	errUnknown  = errors.New("is neither JUnit XML nor the output of go test -json")
	errTooLarge = fmt.Errorf("is over the limit of %d MiB", MaxBytes>>20)
	errTooMuch  = fmt.Errorf("takes the reports over the limit of %d MiB in all", MaxBytes>>20)
	errTooMany  = fmt.Errorf("takes the reports over the limit of %d files", MaxFiles)
	errLongLine = fmt.Errorf("holds a line or text over the limit of %d MiB", MaxLineBytes>>20)
)

// Reader folds the files of one run into one Report. The zero Reader is ready to use.
type Reader struct {
	files int
	bytes int64
	tally tally
}

// Fits says whether there is room for one more file of this size, so that a large one need not be read.
func (r *Reader) Fits(size int64) error {
	switch {
	case r.files >= MaxFiles:
		return errTooMany
	case size > MaxBytes:
		return errTooLarge
	case r.bytes+size > MaxBytes:
		return errTooMuch
	}
	return nil
}

// Add reads one file of either format. An error completes the sentence "The file …", and leaves
// the Reader of no further use.
func (r *Reader) Add(file io.Reader) error {
	room := MaxBytes - r.bytes
	limited := &io.LimitedReader{R: file, N: room + 1}
	err := r.parse(bufio.NewReader(transform.NewReader(limited, unicode.BOMOverride(transform.Nop))))
	size := room + 1 - limited.N
	// A file that the limit has cut short looks broken too, so the limit speaks first.
	if err := r.Fits(size); err != nil {
		return err
	}
	r.files++
	r.bytes += size
	return err
}

func (r *Reader) parse(file *bufio.Reader) error {
	const lookahead = 512
	start, err := file.Peek(lookahead)
	if err != nil && !errors.Is(err, io.EOF) {
		return unreadable(err)
	}
	start = bytes.TrimSpace(start)
	switch {
	case len(start) == 0 && err != nil:
		return errEmpty
	case bytes.HasPrefix(start, []byte("<")):
		return readJUnit(file, &r.tally)
	}
	return readGo(file, &r.tally)
}

// Report is what the files said together. It may name no test.
func (r *Reader) Report() *Report { return r.tally.report() }

func unreadable(err error) error { return fmt.Errorf("could not be read (%w)", err) }
