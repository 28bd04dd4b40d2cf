package lines

import "slices"

// maxSlide is how far a hunk is moved, so that a file of equal lines costs no more than another.
const maxSlide = 100

// pair is the two texts of a diff.
type pair struct{ before, after []string }

// align joins what belongs together, and puts each hunk where a person would have typed it. A hunk
// that only adds or only removes can often slide: a new function may as well be said to begin with
// the closing brace of the one above.
func (p pair) align(hunks []Hunk) []Hunk {
	hunks = p.gather(p.gather(joined(hunks), up), down)
	for i, hunk := range hunks {
		for range maxSlide {
			next, slid := p.slide(hunk, up)
			if !slid || i > 0 && hunks[i-1].Old.Touches(next.Old) {
				break
			}
			hunk = next
			if p.awkwardness(hunk) < p.awkwardness(hunks[i]) {
				hunks[i] = hunk
			}
		}
	}
	return hunks
}

// direction is a step of one line.
type direction int

const (
	up   direction = -1
	down direction = 1
)

func joined(hunks []Hunk) (all []Hunk) {
	for _, hunk := range hunks {
		if last := len(all) - 1; last >= 0 && all[last].Old.Touches(hunk.Old) {
			all[last] = all[last].with(hunk)
		} else {
			all = append(all, hunk)
		}
	}
	return all
}

func (h Hunk) with(other Hunk) Hunk { return Hunk{h.Old.With(other.Old), h.New.With(other.New)} }

// gather slides every hunk as far as it goes, and joins those that meet.
func (p pair) gather(hunks []Hunk, towards direction) (gathered []Hunk) {
	if towards == down {
		slices.Reverse(hunks)
	}
	for _, hunk := range hunks {
		for range maxSlide {
			next, slid := p.slide(hunk, towards)
			if !slid {
				break
			}
			hunk = next
			if last := len(gathered) - 1; last >= 0 && gathered[last].Old.Touches(hunk.Old) {
				hunk, gathered = hunk.with(gathered[last]), gathered[:last]
			}
		}
		gathered = append(gathered, hunk)
	}
	if towards == down {
		slices.Reverse(gathered)
	}
	return gathered
}

// block is the lines that a hunk only adds or only removes, and the text that has them.
func (p pair) block(h Hunk) (Span, []string) {
	if h.Old.Empty() {
		return h.New, p.after
	}
	return h.Old, p.before
}

// slide moves a hunk by one line, if it then still describes the same change.
func (p pair) slide(h Hunk, towards direction) (Hunk, bool) {
	block, text := p.block(h)
	gained, lost := block.End, block.Start
	if towards == up {
		gained, lost = block.Start-1, block.End-1
	}
	if !h.Old.Empty() && !h.New.Empty() || gained < 0 || gained == len(text) || text[gained] != text[lost] {
		return h, false
	}
	by := int(towards)
	return Hunk{Span{h.Old.Start + by, h.Old.End + by}, Span{h.New.Start + by, h.New.End + by}}, true
}

// awkwardness is least for a block that starts at the outermost level, with a blank line at one end.
func (p pair) awkwardness(h Hunk) int {
	span, text := p.block(h)
	block := span.Of(text)
	switch first, last := block[0], block[len(block)-1]; {
	case Blank(first) && len(block) > 1:
		return 2 * Indent(block[1])
	case Blank(last):
		return 2 * Indent(first)
	default:
		return 2*Indent(first) + 1
	}
}
