package lines

import "slices"

// maxEdits bounds the search for a shortest diff, whose cost grows with the square of this.
const maxEdits = 2000

// Diff lists the hunks that turn one text into another, in order. No two of them touch. If the texts
// differ in more than maxEdits lines, all from the first difference to the last is one hunk.
func Diff(before, after []string) []Hunk {
	rest := Hunk{Span{0, len(before)}, Span{0, len(after)}}
	open := func() bool { return !rest.Old.Empty() && !rest.New.Empty() }
	for open() && before[rest.Old.Start] == after[rest.New.Start] {
		rest.Old.Start, rest.New.Start = rest.Old.Start+1, rest.New.Start+1
	}
	for open() && before[rest.Old.End-1] == after[rest.New.End-1] {
		rest.Old.End, rest.New.End = rest.Old.End-1, rest.New.End-1
	}
	if rest.Old.Empty() && rest.New.Empty() {
		return nil
	}
	hunks := []Hunk{rest}
	if open() {
		hunks = shortest(before, after, rest)
	}
	return pair{before, after}.align(hunks)
}

// shortest splits a hunk into one for each line that must be removed or added, by Myers's algorithm.
func shortest(before, after []string, whole Hunk) []Hunk {
	old, now := whole.Old.Of(before), whole.New.Of(after)
	// reach[d][i] is how many old lines are behind the furthest path of d edits, of which i are removals.
	var reach [][]int
	// start is where that path stands just after its last edit.
	start := func(d, i int) (x int, removed bool) {
		switch {
		case d == 0:
			return 0, false
		case i == 0 || i < d && reach[d-1][i-1] < reach[d-1][i]:
			return reach[d-1][i], false
		}
		return reach[d-1][i-1] + 1, true
	}
	back := func(d, i int) (edits []Hunk) {
		for ; d > 0; d-- {
			x, removed := start(d, i)
			oldAt, newAt := whole.Old.Start+x, whole.New.Start+x+d-2*i
			edit := Hunk{Span{oldAt, oldAt}, Span{newAt - 1, newAt}}
			if removed {
				edit, i = Hunk{Span{oldAt - 1, oldAt}, Span{newAt, newAt}}, i-1
			}
			edits = append(edits, edit)
		}
		slices.Reverse(edits)
		return edits
	}
	for d := range maxEdits + 1 {
		reach = append(reach, make([]int, d+1))
		for i := range d + 1 {
			x, _ := start(d, i)
			y := x + d - 2*i
			for x < len(old) && y < len(now) && old[x] == now[y] {
				x, y = x+1, y+1
			}
			if x == len(old) && y == len(now) {
				return back(d, i)
			}
			reach[d][i] = x
		}
	}
	return []Hunk{whole}
}
