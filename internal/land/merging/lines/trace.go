package lines

import "slices"

// Contested finds where two texts change the same or neighbouring lines of their base, in different
// ways. It gives those places in each text, in order.
func Contested(base, ours, theirs []string) (inOurs, inTheirs []Span) {
	left, right := Diff(base, ours), Diff(base, theirs)
	for len(left) > 0 && len(right) > 0 {
		if a, b := left[0], right[0]; a.Old.Touches(b.Old) && !Same(a, b, ours, theirs) {
			inOurs, inTheirs = append(inOurs, a.New), append(inTheirs, b.New)
		}
		if left[0].Old.End < right[0].Old.End {
			left = left[1:]
		} else {
			right = right[1:]
		}
	}
	return slices.Compact(inOurs), slices.Compact(inTheirs)
}

// Same reports whether two hunks, from one base to two texts, make the same change.
func Same(a, b Hunk, first, second []string) bool {
	return a.Old == b.Old && slices.Equal(a.New.Of(first), b.New.Of(second))
}

// Trace follows some places of a text, which are in order, back through the change that made it. It
// says where they were before, and whether the change had a hand in them.
func Trace(places []Span, before, after []string) (earlier []Span, touched bool) {
	hunks, shift := Diff(before, after), 0
	for _, place := range places {
		for len(hunks) > 0 && hunks[0].New.End < place.Start {
			hunks, shift = hunks[1:], hunks[0].Old.End-hunks[0].New.End
		}
		was := Span{place.Start + shift, place.End + shift}
		for _, hunk := range hunks {
			if !hunk.New.Touches(place) {
				break
			}
			if hunk.New.Start < place.Start {
				was.Start = hunk.Old.Start
			}
			was.End = hunk.Old.End + max(0, place.End-hunk.New.End)
			touched = true
		}
		earlier = append(earlier, was)
	}
	return earlier, touched
}
