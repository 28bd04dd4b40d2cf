// Package resolve settles the conflicts in which two sides change different lines of a file. It works
// from the merge base, never from git's conflict markers, and does no I/O.
package resolve

import (
	"cmp"
	"math"
	"slices"

	"landbot/internal/land/merging/lines"
)

// Merge joins two versions of a file, if they only insert at one place, ours first, or change
// neighbouring but different lines. It drops no line that either added; an import or a dependency
// that both add stands once.
func Merge(path string, base, ours, theirs []byte) ([]byte, bool) {
	versions, isText := read(base, ours, theirs)
	if !isText {
		return nil, false
	}
	format := formatOf(path, base, ours, theirs)
	merged, settled := format.merge(format.plain(versions.base.lines), format.plain(versions.ours.lines), format.plain(versions.theirs.lines))
	if !settled {
		return nil, false
	}
	text := versions.write(format.finish(format.distinct(merged)))
	if !format.sound(text) {
		return nil, false
	}
	return text, true
}

// side is where a merged line comes from.
type side int

const (
	fromBase side = iota
	fromOurs
	fromTheirs
)

type line struct {
	text string
	from side
}

// change is one side's hunk.
type change struct {
	old  lines.Span
	new  []string
	from side
}

// changesOf lists what both sides do to the base, in order. At one place insertions come first, and ours before theirs.
func changesOf(base, ours, theirs []string) []change {
	var all []change
	for _, hunk := range lines.Diff(base, ours) {
		all = append(all, change{hunk.Old, hunk.New.Of(ours), fromOurs})
	}
	for _, hunk := range lines.Diff(base, theirs) {
		all = append(all, change{hunk.Old, hunk.New.Of(theirs), fromTheirs})
	}
	slices.SortStableFunc(all, func(a, b change) int { return cmp.Or(a.old.Start-b.old.Start, a.old.End-b.old.End) })
	return all
}

func (f format) merge(base, ours, theirs []string) (merged []line, settled bool) {
	keep := func(texts []string, from side) {
		for _, text := range texts {
			merged = append(merged, line{text, from})
		}
	}
	var previous change
	for _, next := range changesOf(base, ours, theirs) {
		if previous.from != fromBase && previous.old == next.old {
			if slices.Equal(previous.new, next.new) {
				continue
			}
			if block := f.unfold(next.old.Of(base), previous.new, next.new); block != nil {
				// A block within that one is left to the general rule, which bounds the work.
				inside, settled := anyText.merge(block, previous.new, next.new)
				if !settled {
					return nil, false
				}
				merged = append(merged[:len(merged)-len(previous.new)], inside...)
				continue
			}
		}
		if next.old.Start < previous.old.End || strands(previous, next, base) {
			return nil, false
		}
		keep(base[previous.old.End:next.old.Start], fromBase)
		keep(next.new, next.from)
		previous = next
	}
	keep(base[previous.old.End:], fromBase)
	return merged, true
}

// strands reports whether a change leaves the block that the insertion right after it belongs to,
// going by indentation. A statement for one function would then end up in another, and may well compile.
func strands(first, second change, base []string) bool {
	opening := slices.IndexFunc(second.new, func(text string) bool { return !lines.Blank(text) })
	if !second.old.Empty() || second.old.Start != first.old.End || opening < 0 {
		return false
	}
	return outermost(first.new) < min(lines.Indent(second.new[opening]), outermost(first.old.Of(base)))
}

func outermost(texts []string) int {
	least := math.MaxInt
	for _, text := range texts {
		if !lines.Blank(text) {
			least = min(least, lines.Indent(text))
		}
	}
	return least
}

// distinct leaves out the entries that they add and we have added too.
func (f format) distinct(merged []line) []string {
	texts := make([]string, len(merged))
	for i, line := range merged {
		texts[i] = line.text
	}
	entries, ours := f.entries(texts), map[string]bool{}
	for i, entry := range entries {
		ours[entry] = ours[entry] || merged[i].from == fromOurs
	}
	var kept []string
	for i, line := range merged {
		if entry, ok := entries[i]; !ok || !ours[entry] || line.from != fromTheirs {
			kept = append(kept, line.text)
		}
	}
	return kept
}
