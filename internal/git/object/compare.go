package object

import (
	"cmp"
	"strings"
)

// Difference is one name in two versions of a folder. A file and a folder of one name are two names.
type Difference struct{ Before, After TreeEntry }

// Name is that of whichever side has it.
func (d Difference) Name() string { return cmp.Or(d.After.Name, d.Before.Name) }

// IsFolder reports whether it is a folder, on each side that has it.
func (d Difference) IsFolder() bool { return d.Before.Mode == ModeFolder || d.After.Mode == ModeFolder }

// Edit is the difference below a folder's path, which ends in a slash unless it is empty.
func (d Difference) Edit(folder string) Edit {
	before, after := d.Before.ID(), d.After.ID()
	none := ID(strings.Repeat("0", max(len(before), len(after))))
	return Edit{OldID: cmp.Or(before, none), Change: Change{
		// A copy, or the path would keep its whole tree in memory.
		Path: strings.Clone(folder + d.Name()), OldMode: d.Before.Mode, NewMode: d.After.Mode, NewID: cmp.Or(after, none),
	}}
}

// CompareTrees lists what differs between two raw trees, whose ids are as long as like. As git does,
// it takes the entries in the order in which they are stored, so a tree that is out of order or has
// a name twice shows here as it would there.
func CompareTrees(like ID, before, after string) ([]Difference, error) {
	var differences []Difference
	absent := TreeEntry{Mode: ModeAbsent}
	for before != "" || after != "" {
		old, oldRest, oldErr := cutEntry(like, before)
		if oldErr == nil && before != "" && strings.HasPrefix(after, before[:len(before)-len(oldRest)]) {
			before, after = oldRest, after[len(before)-len(oldRest):]
			continue
		}
		next, nextRest, nextErr := cutEntry(like, after)
		if err := cmp.Or(oldErr, nextErr); err != nil {
			return nil, err
		}
		switch order := old.compare(next); {
		case order < 0:
			differences, before = append(differences, Difference{old, absent}), oldRest
		case order > 0:
			differences, after = append(differences, Difference{absent, next}), nextRest
		case old.Same(next):
			before, after = oldRest, nextRest
		default:
			differences, before, after = append(differences, Difference{old, next}), oldRest, nextRest
		}
	}
	return differences, nil
}

// compare orders entries as git stores them: a folder as if its name ended in a slash. An absent one comes last.
func (e TreeEntry) compare(other TreeEntry) int {
	switch {
	case e.Mode == ModeAbsent:
		return 1
	case other.Mode == ModeAbsent:
		return -1
	}
	shared := min(len(e.Name), len(other.Name))
	return cmp.Or(strings.Compare(e.Name[:shared], other.Name[:shared]), cmp.Compare(e.letter(shared), other.letter(shared)), len(e.Name)-len(other.Name))
}

func (e TreeEntry) letter(at int) byte {
	switch {
	case at < len(e.Name):
		return e.Name[at]
	case e.Mode == ModeFolder:
		return '/'
	}
	return 0
}
