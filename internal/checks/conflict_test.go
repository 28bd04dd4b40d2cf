package checks

import (
	"testing"

	"landbot/internal/protocol"
)

func landed(epic protocol.EpicID) Landing { return Landing{Epic: epic, Commit: otherSHA} }

func TestConflictNamesTheLinesAndTheOtherWork(t *testing.T) {
	clashing := func(clash Clash) func(*Facts) {
		return func(f *Facts) {
			f.Merge = MergeFacts{Conflicts: []string{"src/a"}, Clashes: map[string]Clash{"src/a": clash}}
		}
	}
	says := func(words string) findings { return findings{refuses(Merge, "src/a", words)} }
	table{
		"nothing is known":   {clashing(Clash{}), says("src/a conflicts with main. Run")},
		"one line":           {clashing(Clash{Lines: []Lines{{4, 4}}}), says("with main at your line 4.")},
		"one range":          {clashing(Clash{Lines: []Lines{{4, 6}}}), says("at your lines 4-6.")},
		"two single lines":   {clashing(Clash{Lines: []Lines{{4, 4}, {9, 9}}}), says("at your lines 4 and 9.")},
		"too many to name":   {clashing(Clash{Lines: []Lines{{1, 1}, {3, 3}, {5, 5}, {7, 7}, {9, 9}, {11, 11}}}), says("1, 3, 5, 7, 9 and 1 more.")},
		"a landed epic":      {clashing(Clash{With: []Landing{landed("wc-1")}}), says("The other change is from wc-1 (ccccccc).")},
		"one that waits":     {clashing(Clash{With: []Landing{{Epic: "wc-2"}, landed("wc-1")}, Others: 3}), says("from wc-2, wc-1 (ccccccc) and 3 more.")},
		"a file that is one": {clashing(Clash{Whole: true}), says("The attributes on main forbid merging this file line by line.")},
	}.judge(t, passing)
}
