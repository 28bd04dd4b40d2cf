package life

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/protocol"
)

// Version is a text as it was at one time, and how landbot came by it.
type Version struct {
	Text
	Polled  bool // it was read from the forge, and came by no webhook
	History bool // it was there before landbot first looked
	Old     bool // and had been for long
}

// Spoken is a line at its place in a text.
type Spoken struct {
	protocol.Line
	Key  string
	Said Moment
}

// Difference is what a version of a text changes about the version before.
type Difference struct {
	Next   Heard
	Added  []Spoken
	Erased []string // keys
}

// Empty reports whether the version adds no line and erases none.
func (d Difference) Empty() bool { return len(d.Added)+len(d.Erased) == 0 }

// Epics lists the epics that the added lines speak of.
func (d Difference) Epics() []protocol.EpicID {
	var epics []protocol.EpicID
	for _, line := range d.Added {
		epics = append(epics, line.Epic)
	}
	return epics
}

// OnlyWithdraws reports whether each added line is a withdrawal.
func (d Difference) OnlyWithdraws() bool {
	return !slices.ContainsFunc(d.Added, func(line Spoken) bool { return !withdraws(line.Line) })
}

// Key identifies a request or line by its parts. It leaves the repository's name out, so that it
// survives a rename.
func Key(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))[:20]
}

// LineKey identifies a line by the text that it stands in and by what it says. So a line keeps its
// key when the words around it are edited, and gets another when it is written in a new comment.
func LineKey(text Text, line protocol.Line) string {
	line.Epic = protocol.EpicID(line.Epic.Key())
	if line.Verb == protocol.Ready && line.Fault == nil {
		// Filling in the url of a `pending` line makes no new request; correcting a wrong one does.
		if _, number, named := protocol.PullNumber(line.URL); !named || number == text.Number {
			line.URL = ""
		}
	}
	meaning, _ := json.Marshal(line) // plain data cannot fail to encode
	return Key(fmt.Sprint(text.Number), text.Source(), string(meaning))
}

// counting keeps the lines of a text that get an answer. Of those that say how a pull request's
// work stands, the last wins; a near miss is answered only if the text has nothing better.
// keys also holds those of the READY lines that lost, so that one is not new once it stands alone.
func counting(text Text) (lines []Spoken, keys []string) {
	var status, miss *Spoken
	for i, line := range protocol.ParseText(text.Body) {
		said := Spoken{Line: line, Key: LineKey(text, line), Said: text.Moment(i)}
		_, number, named := protocol.PullNumber(line.URL)
		if line.Verb == protocol.Ready && line.Fault == nil {
			keys = append(keys, said.Key)
		}
		anothers := status != nil && !status.Epic.Is(line.Epic)
		switch {
		case directs(line):
			if !slices.ContainsFunc(lines, func(other Spoken) bool { return other.Key == said.Key }) {
				lines = append(lines, said)
			}
		case line.Fault != nil || named && number != text.Number:
			miss = &said
		case anothers && status.Verb != protocol.Ready:
			lines, status = append(lines, *status), &said // another epic's withdrawal stands
		case anothers && line.Verb != protocol.Ready:
			lines = append(lines, said)
		default:
			status = &said
		}
	}
	if last := cmp.Or(status, miss); last != nil {
		lines = append(lines, *last)
	}
	for _, line := range lines {
		keys = append(keys, line.Key)
	}
	slices.Sort(keys)
	return lines, slices.Compact(keys)
}

// Compare finds the lines that a version adds and those that it erases. A version that is older
// than the one known, or that was heard before, does neither.
func Compare(known Heard, version Version) Difference {
	lines, keys := counting(version.Text)
	next, digest := Heard{Updated: version.Updated, Lines: keys}, Key(keys...)
	if version.Updated.Equal(known.Updated) {
		next.Versions = known.Versions
	}
	// A poll shows a text as it is now, so only a webhook can be a repeat.
	if version.Updated.Before(known.Updated) || !version.Polled && slices.Contains(next.Versions, digest) {
		return Difference{Next: known}
	}
	next.Versions = append(slices.Clone(next.Versions), digest)
	return Difference{
		Next:   next,
		Added:  slices.DeleteFunc(lines, func(line Spoken) bool { return slices.Contains(known.Lines, line.Key) }),
		Erased: slices.DeleteFunc(slices.Clone(known.Lines), func(key string) bool { return slices.Contains(keys, key) }),
	}
}
