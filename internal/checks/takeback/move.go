package takeback

// Moves finds out whether lines that a merge takes out of some files turn up in its others. It
// maps each line that it seeks to whether that has.
type Moves map[line]bool

// Lost is the lines that one file loses.
type Lost []line

// Seek looks for the lines that an earlier step added, and that were still there for the merge to
// take out. Where the merge also brings old lines back, it is no move, and nothing is sought.
func (m Moves) Seek(earlier, merge Step) Lost {
	before, after, found := earlier.Before.text(), earlier.After.text(), merge.Before.text()
	if before == nil || after == nil || found == nil || len(before.beyond(lines, after)) > 0 {
		return nil
	}
	var lost Lost
	for _, l := range found.beyond(lines, before) {
		if earlier.Before.absent() || after.has(lines, l) {
			lost, m[l] = append(lost, l), false
		}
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
