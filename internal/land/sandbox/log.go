package sandbox

import (
	"fmt"
	"strings"
)

// MaxLog is how much of a command's output is kept: beyond it, half from the start and half from the end.
const MaxLog = 16 << 20

const halfLog = MaxLog / 2

// Log is both output streams of a command, as they came. The zero value is empty.
type Log struct {
	start   []byte
	ring    []byte // what came after start; once it is full, the oldest byte is at next
	next    int
	leftOut int64
}

// Write never fails.
func (l *Log) Write(p []byte) (int, error) {
	rest := fill(&l.ring, fill(&l.start, p))
	l.leftOut += int64(len(rest))
	for len(rest) > 0 {
		copied := copy(l.ring[l.next:], rest)
		rest, l.next = rest[copied:], (l.next+copied)%halfLog
	}
	return len(p), nil
}

// fill adds to a half of the log as much as it has room for, and returns the rest.
func fill(half *[]byte, p []byte) []byte {
	room := min(len(p), halfLog-len(*half))
	*half = append(*half, p[:room]...)
	return p[room:]
}

// String is the log as text, with a line in place of what was left out.
func (l *Log) String() string {
	gap := ""
	if l.leftOut > 0 {
		gap = fmt.Sprintf("\n[landbot: %d bytes are left out here; a log keeps its first and last %d MiB]\n", l.leftOut, halfLog>>20)
	}
	return text(string(l.start) + gap + string(l.ring[l.next:]) + string(l.ring[:l.next]))
}

// Tail is the end of the log as text, in at most so many bytes.
func (l *Log) Tail(most int) string {
	var tail string
	for _, part := range [][]byte{l.ring[:l.next], l.ring[l.next:], l.start} {
		tail = string(part[max(0, len(part)-most+len(tail)):]) + tail
	}
	return text(tail)
}

// text is what any database takes: valid UTF-8 with no NUL. It is never longer than the output.
func text(output string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(output, "?"), "\x00", "?")
}
