package checks

import "testing"

func TestMergeMustBeCleanAndChangeSomething(t *testing.T) {
	table{
		"each conflict is refused": {
			func(f *Facts) { f.Merge = MergeFacts{Conflicts: []string{"src/a", "src/b"}} },
			findings{refuses(Merge, "src/a", "src/a conflicts with main", "git merge origin/main"), refuses(Merge, "src/b")},
		},
		"unrelated history is refused": {
			func(f *Facts) { f.Merge = MergeFacts{Unrelated: true} },
			findings{refuses(Merge, "", "shares no history with main", "from origin/main")},
		},
		"a merge that changes nothing is refused": {
			func(f *Facts) { f.Merge.Changes = nil },
			findings{refuses(Merge, "", "nothing to land", "changes nothing on main")},
		},
		"a fork's LFS pointer is refused": {
			func(f *Facts) { f.Work.LFSPointers = []string{"src/logo.png"} },
			findings{refuses(Merge, "src/logo.png", "Git LFS pointer from a fork")},
		},
		"stacked work is judged once the other has landed": {
			func(f *Facts) { f.Head.Stacked, f.Merge.Conflicts = []int{4}, []string{"src/a"} },
			findings{waits(Head, "")},
		},
	}.judge(t, passing)
}

func TestPathThatNoCloneCanHoldIsRefused(t *testing.T) {
	anywhere := func() Facts {
		f := passing()
		f.Policy.Rule = paths("**")
		return f
	}
	rows := table{
		"a name that only starts alike passes": {changing(added("src/.gitignore"), added("src/..a")), nil},
		"such a path may be deleted":           {changing(deleted("src/.git/config")), nil},
	}
	for _, path := range []string{"src/.git/config", "src/.GIT", "src/../ci/run", "src/./a", "src//a"} {
		rows[path] = row{changing(added(path)), findings{refuses(Merge, path, "Git refuses to check out")}}
	}
	rows.judge(t, anywhere)
}

func TestWorkMayNotSilentlyLoseARevertedLanding(t *testing.T) {
	lost := func(work LostWork) func(*Facts) {
		work.Ready, work.Revert = laneSHA, otherSHA
		return func(f *Facts) { f.Merge.Lost = []LostWork{work} }
	}
	revert := "git revert --no-edit " + string(otherSHA) + "`"
	table{
		"its own is brought back after merging main": {
			lost(LostWork{Epic: "wc-3"}),
			findings{refuses(Merge, "", "builds on wc-3 (bbbbbbb), which ccccccc reverted",
				"Bring it back with `git fetch origin && git merge origin/main && "+revert)},
		},
		"work that holds the revert need not merge": {
			lost(LostWork{Epic: "wc-3", HasRevert: true}),
			findings{refuses(Merge, "", "Bring it back with `"+revert)},
		},
		"another epic's may also be left out": {
			lost(LostWork{Epic: "wc-2", HasRevert: true}),
			findings{refuses(Merge, "", "builds on wc-2", "git rebase origin/main", "Or bring it back: `"+revert)},
		},
	}.judge(t, passing)
}
