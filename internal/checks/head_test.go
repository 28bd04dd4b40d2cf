package checks

import (
	"testing"

	"landbot/internal/protocol"
)

func TestPullRequestMustStillAskForThisSHA(t *testing.T) {
	table{
		"an open pull request at the sha passes": {func(*Facts) {}, nil},
		"a closed one is refused": {
			func(f *Facts) { f.Pull.Closed = true },
			findings{refuses(Head, "", "is closed", "Reopen it")},
		},
		"a closed one is not also told to retarget": {
			func(f *Facts) { f.Pull.Closed, f.Pull.Base = true, "scratch" },
			findings{refuses(Head, "", "is closed")},
		},
		"a draft is refused": {
			func(f *Facts) { f.Pull.Draft = true },
			findings{refuses(Head, "", "is a draft", "Mark it ready for review")},
		},
		"another target is refused": {
			func(f *Facts) { f.Pull.Base = "scratch" },
			findings{refuses(Head, "", "targets scratch, not main", "Retarget it to main")},
		},
		"one that must be up to date and is not is refused": {
			func(f *Facts) { f.Head.Outdated = true },
			findings{refuses(Head, "", "aaaaaaa is behind main", "`git fetch origin && git merge origin/main`")},
		},
		"but not before the work below it has landed": {
			func(f *Facts) { f.Head.Outdated, f.Head.Stacked = true, []int{4} },
			findings{waits(Head, "", "#4")},
		},
		"a head that moved is refused": {
			func(f *Facts) { f.Head.Live = otherSHA },
			findings{refuses(Head, "", "The head is ccccccc, not aaaaaaa")},
		},
		"a head that only merged main passes": {func(f *Facts) { f.Head.Live, f.Head.OnlyMergedBase = otherSHA, true }, nil},
		"a branch that is gone is refused": {
			func(f *Facts) { f.Head.Live = "" },
			findings{refuses(Head, "", "The branch claude/wc-3 does not exist")},
		},
		"work on no known branch is refused": {
			func(f *Facts) { f.Pull.Branch, f.Head.Live = "", "" },
			findings{refuses(Head, "", "Nothing says which branch", "--head")},
		},
		"a live head needs no branch name": {func(f *Facts) { f.Pull.Branch = "" }, nil},
		"of an unknown sha nothing else is said": {
			func(f *Facts) {
				f.Head, f.Policy.BranchPrefix = HeadFacts{}, "agent/"
				changes(f, added("vault/key"))
			},
			findings{refuses(Head, "", string(readySHA)+" is no commit", "Push the branch")},
		},
	}.judge(t, passing)
}

func TestBranchMustStartWithThePrefix(t *testing.T) {
	table{
		"a branch under it passes": {func(f *Facts) { f.Policy.BranchPrefix = "claude/" }, nil},
		"any other is refused": {
			func(f *Facts) { f.Policy.BranchPrefix = "agent/" },
			findings{refuses(Head, "", "claude/wc-3 does not start with agent/", "a branch under agent/")},
		},
		"holding it further on is not enough": {
			func(f *Facts) { f.Policy.BranchPrefix = "wc-" },
			findings{refuses(Head, "", "does not start with wc-")},
		},
	}.judge(t, passing)
}

func TestStackedWorkWaits(t *testing.T) {
	table{
		"for each pull request that it contains": {
			func(f *Facts) { f.Head.Stacked = []int{4, 7} },
			findings{waits(Head, "", "contains pull request #4", "rebase onto main"), waits(Head, "", "contains pull request #7")},
		},
		"for an epic that has no pull request": {
			func(f *Facts) { f.Head.Stacked = []int{0} },
			findings{waits(Head, "", "contains another epic")},
		},
	}.judge(t, passing)
}

func TestWorkFallsWithAClosedPullRequestBeneathIt(t *testing.T) {
	closed := func(number int, branch string, epics ...protocol.EpicID) ClosedPull {
		return ClosedPull{Number: number, Branch: branch, Epics: epics}
	}
	holding := func(all ...ClosedPull) func(*Facts) { return func(f *Facts) { f.Head.Closed = all } }
	table{
		"it is refused, naming that one and its epic": {
			holding(closed(4, "claude/wc-2", "wc-2")),
			findings{refuses(Head, "", "pull request #4 (wc-2), which was closed without landing", "Rebase onto main", "reopened")},
		},
		"one that names no epic counts too": {
			holding(closed(4, "other")), findings{refuses(Head, "", "pull request #4, which was closed")},
		},
		"an earlier one from the same branch does not": {holding(closed(4, "claude/wc-3", "wc-2")), nil},
		"nor an earlier one of the same epic":          {holding(closed(4, "first-try", "wc-2", "WC-3")), nil},
		"its own excuses no other": {
			holding(closed(4, "claude/wc-3"), closed(5, "other"), closed(6, "third")),
			findings{refuses(Head, "", "#5"), refuses(Head, "", "#6")},
		},
		"while an open one may carry that work on, it waits": {
			func(f *Facts) { f.Head.Closed, f.Head.Stacked = []ClosedPull{closed(4, "other")}, []int{5} },
			findings{waits(Head, "", "#5")},
		},
	}.judge(t, passing)
}
