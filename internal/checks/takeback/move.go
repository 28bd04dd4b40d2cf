package takeback

// Move finds out whether lines that a merge takes out of one file turn up in its other files.
type Move struct{ arrived map[line]bool }

// MoveOf looks for the lines that an earlier step added, and that were still there for the merge
// to take out. Where the merge also brings old lines back, it is no move, and nothing is looked for.
func MoveOf(earlier, merge Step) Move {
	move := Move{arrived: map[line]bool{}}
	before, found := earlier.Before.text(), merge.Before.text()
	if before == nil || found == nil || len(before.beyond(lines, found)) > 0 {
		return move
	}
	for _, l := range found.beyond(lines, before) {
		if after := earlier.After.Text; earlier.Before.absent() || after != nil && after.has(lines, l) {
			move.arrived[l] = false
		}
	}
	return move
}

// Possible reports whether there is anything to look for.
func (m Move) Possible() bool { return len(m.arrived) > 0 }

// See takes in what the merge does to another file.
func (m Move) See(other Step) {
	before, after := other.Before.text(), other.After.text()
	if before == nil || after == nil {
		return
	}
	for l := range m.arrived {
		if after.has(lines, l) && !before.has(lines, l) {
			m.arrived[l] = true
		}
	}
}

// Moved reports whether half of the text has turned up, which is also git's mark of a rename.
func (m Move) Moved() bool {
	var all, arrived line
	for l, seen := range m.arrived {
		all += l & lengthBits
		if seen {
			arrived += l & lengthBits
		}
	}
	return all > 0 && 2*arrived >= all
}
