package takeback

import "slices"

// Moves finds out whether lines that a merge takes out of some files turn up in its others. It
// maps each line that it seeks to whether that has.
type Moves map[line]bool

// Lost is the lines that one file loses.
type Lost []line

// Seek looks for the lines that the merge takes out of a file, and that it did not have before an
// earlier step. If that step also removed lines, they are back, which no move explains.
func (m Moves) Seek(earlier, merge Step) Lost {
	before, after, found, left := earlier.Before.text(), earlier.After.text(), merge.Before.text(), merge.After.text()
	if slices.Contains([]*Text{before, after, found, left}, nil) || len(before.beyond(lines, after)) > 0 {
		return nil
	}
	lost := slices.DeleteFunc(found.beyond(lines, left), func(l line) bool { return before.has(lines, l) })
	for _, l := range lost {
		m[l] = false
	}
	return lost
}

// See takes in what the merge does to a file, once all lines are sought.
func (m Moves) See(step Step) {
	before, after := step.Before.text(), step.After.text()
	if before == nil || after == nil {
		return
	}
	for _, l := range after.beyond(lines, before) {
		if _, sought := m[l]; sought {
			m[l] = true
		}
	}
}

// Moved reports whether half of the lost text has turned up, which is also git's mark of a rename.
func (m Moves) Moved(lost Lost) bool {
	var all, arrived line
	for _, l := range lost {
		all += l & lengthBits
		if m[l] {
			arrived += l & lengthBits
		}
	}
	return all > 0 && 2*arrived >= all
}
