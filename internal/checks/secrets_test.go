package checks

import "testing"

func TestNoCommitMayAddACredential(t *testing.T) {
	leaking := func() Facts {
		f := passing()
		f.Work.Leaks = []Leak{{Commit: otherSHA, Path: "src/env", Line: 1, Rule: "github-pat"}}
		return f
	}
	table{
		"a leak is refused, with its commit, rule and line": {
			func(*Facts) {},
			findings{refuses(Secrets, "src/env", "Commit ccccccc adds a credential (github-pat) in src/env, line 1.",
				"Have it revoked", "EPIC wc-3 APPROVE "+string(readySHA))},
		},
		"a leak may have no line": {
			func(f *Facts) { f.Work.Leaks[0].Line = 0 },
			findings{refuses(Secrets, "src/env", "in src/env.")},
		},
		"a commit's message can leak too": {
			func(f *Facts) {
				f.Work.Leaks = append(f.Work.Leaks, Leak{Commit: readySHA, Line: 3, Rule: "private-key"})
			},
			findings{refuses(Secrets, "src/env"), refuses(Secrets, "", "Commit aaaaaaa", "in its message, line 3.")},
		},
		"an owner's approval clears a false alarm":         {func(f *Facts) { f.Approved = true }, nil},
		"stacked work is judged once the other has landed": {func(f *Facts) { f.Head.Stacked = []int{4} }, findings{waits(Head, "")}},
	}.judge(t, leaking)
}
