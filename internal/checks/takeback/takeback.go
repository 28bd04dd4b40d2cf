// Package takeback holds the rule of the undo check: whether a change takes back all that an
// earlier one did to a file. It does no I/O.
package takeback

import (
	"slices"

	"landbot/internal/git/object"
)

// Version is what stands at a path at one time.
type Version struct {
	Mode object.Mode
	ID   object.ID // empty if the path is absent
	Text *Text     // nil if it has no lines to compare, as when it is binary or absent
}

func (v Version) absent() bool { return v.Mode == object.ModeAbsent }

// text takes an absent file for an empty one.
func (v Version) text() *Text {
	if v.absent() {
		return &Text{}
	}
	return v.Text
}

// Step is one change to a file.
type Step struct {
	Before, After Version
	Revert        bool // it is known to revert something, perhaps from before the steps at hand
}

// Suspect reports whether a merge takes back any step at all. Few do, and the functions below, which
// compare each step with every other, have nothing to say of the rest.
func Suspect(history []Step, merge Step) bool { return slices.ContainsFunc(history, merge.takesBack) }

// Undone lists the steps of a file's history, oldest first, that a merge takes back. It leaves
// out a step that was itself a revert, and one that a later step has taken back already.
func Undone(history []Step, merge Step) []int {
	var standing []int
	for i, step := range history {
		before := len(standing)
		standing = slices.DeleteFunc(standing, func(earlier int) bool { return step.takesBack(history[earlier]) })
		if len(standing) == before && !step.Revert {
			standing = append(standing, i)
		}
	}
	return slices.DeleteFunc(standing, func(i int) bool { return !merge.takesBack(history[i]) })
}

// Contested lists the steps that a later one or the merge takes back. Only of those does Undone need to know Revert.
func Contested(history []Step, merge Step) []int {
	var contested []int
	for i, step := range history {
		if merge.takesBack(step) || slices.ContainsFunc(history[i+1:], func(later Step) bool { return later.takesBack(step) }) {
			contested = append(contested, i)
		}
	}
	return contested
}

func (s Step) takesBack(earlier Step) bool {
	switch {
	case earlier.Before.ID == earlier.After.ID:
		return s.Before.Mode == earlier.After.Mode && s.After.Mode == earlier.Before.Mode
	case s.Before.ID == s.After.ID:
		return false
	case s.After.ID == earlier.Before.ID:
		return true
	case earlier.Before.absent(), s.After.absent():
		return false // it rewrites a new file, or deletes an old one
	}
	texts := []*Text{earlier.Before.text(), earlier.After.text(), s.Before.text(), s.After.text()}
	return !slices.Contains(texts, nil) && linesTakenBack(texts[0], texts[1], texts[2], texts[3])
}

// linesTakenBack reports whether going from found to left takes back the change from before to
// after. It judges by the most forgiving view in which that change shows at all.
func linesTakenBack(before, after, found, left *Text) bool {
	for _, v := range []view{lines, pairs, indented} {
		added, removed := after.beyond(v, before), before.beyond(v, after)
		undoneIn := func(text *Text) bool { return !text.hasAny(v, added) && text.hasAll(v, removed) }
		switch {
		case len(added)+len(removed) == 0:
			continue
		case !undoneIn(left):
			return false
		case len(removed) == 0:
			// Rewriting the added lines loses them too. Only taking them back closes the gaps again.
			gaps := before.beyond(pairs, after)
			closedIn := func(text *Text) bool { return undoneIn(text) && text.hasAll(pairs, gaps) }
			return !closedIn(found) && (closedIn(left) || displaced(before, after, found, left))
		case undoneIn(found):
			return false
		case len(added) == 0:
			// A removed line may be wanted elsewhere. Only taking it back puts it in its old place.
			return !left.hasAny(pairs, after.beyond(pairs, before))
		}
		return true
	}
	return false
}

// fewestWords is how many new words some lines need, for their loss to show that they were not rewritten.
const fewestWords = 3

// displaced reports whether other lines have taken the very place of some added ones, as when both
// append to a file. A rewrite would keep at least one of the words that were new in them.
func displaced(before, after, found, left *Text) bool {
	fresh := slices.DeleteFunc(after.beyond(words, before), func(word line) bool { return !found.has(words, word) })
	return len(fresh) >= fewestWords && !left.hasAny(words, fresh) && left.hasAll(lines, before.around(after))
}
