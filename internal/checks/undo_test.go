package checks

import "testing"

func TestUndoNamesTheLandingAndTheFix(t *testing.T) {
	stale := func() Facts {
		f := passing()
		f.Policy.Guards.Undo = true
		f.Guarded.Undone = []Undone{{edited("src/count"), []Landing{{Epic: "fix-1", Commit: otherSHA, Subject: "Merge fix-1"}}}}
		return f
	}
	by := func(landings ...Landing) func(*Facts) {
		return func(f *Facts) { f.Guarded.Undone[0].Landings = landings }
	}
	table{
		"a landing is named by its epic": {
			func(*Facts) {},
			findings{refuses(Undo, "src/count", "all that fix-1 (ccccccc) did to src/count",
				"git merge origin/main && git checkout origin/main -- src/count`, then make your own edits", "EPIC wc-3 APPROVE "+string(readySHA))},
		},
		"without a record, by its sha and its subject as text": {
			by(Landing{Commit: otherSHA, Subject: "Hotfix\x1b"}), findings{refuses(Undo, "src/count", `commit ccccccc ("Hotfix\x1b")`)},
		},
		"merges that wait have no sha, and a long list is cut": {
			by(Landing{Epic: "a-1"}, Landing{Epic: "a-2"}, Landing{Epic: "a-3"}, Landing{Epic: "a-4"}),
			findings{refuses(Undo, "src/count", "that a-1 and a-2 and a-3 and 1 more did")},
		},
		"a file that came back is to be removed": {
			func(f *Facts) { f.Guarded.Undone[0].Change = added("src/old one") },
			findings{refuses(Undo, "src/old one", "git rm -- 'src/old one'`. ")},
		},
		"it is off unless the policy says so":              {func(f *Facts) { f.Policy.Guards = Guards{Files: true} }, nil},
		"an owner's approval clears it":                    {func(f *Facts) { f.Approved = true }, nil},
		"stacked work is judged once the other has landed": {func(f *Facts) { f.Head.Stacked = []int{4} }, findings{waits(Head, "")}},
	}.judge(t, stale)
}
