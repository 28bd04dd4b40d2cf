package checks

import (
	"fmt"
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/protocol/scope"
)

func TestFencedPathsWaitForAnOwner(t *testing.T) {
	fenced := func() Facts {
		f := passing()
		f.Policy.Rule, f.Policy.Fence = paths("src/", "ci/"), scope.MustSet("ci/", "vault/")
		return f
	}
	table{
		"other paths pass": {changing(edited("src/count")), nil},
		"a fenced path waits, although it is in scope": {
			changing(edited("ci/run")),
			findings{waits(Fence, "ci/run", "ci/run is fenced", "write `EPIC wc-3 APPROVE "+string(readySHA)+"`")},
		},
		"each is named once, in order, added or deleted": {
			changing(added("ci/b"), deleted("ci/a")),
			findings{waits(Fence, "ci/a"), waits(Fence, "ci/b")},
		},
		"the fence sees what only the merge changes": {
			func(f *Facts) { f.Merge.Changes = []object.Change{edited("ci/count")} },
			findings{waits(Fence, "ci/count")},
		},
		"and what only the work changes": {
			func(f *Facts) { f.Work.Changes = []object.Change{edited("ci/run")} },
			findings{waits(Fence, "ci/run")},
		},
		"an approval opens it": {
			func(f *Facts) {
				f.Approved = true
				changes(f, edited("ci/run"))
			},
			nil,
		},
		"an approval gives no scope": {
			func(f *Facts) {
				f.Approved = true
				changes(f, edited("vault/key"))
			},
			findings{refuses(Scope, "vault/key")},
		},
		"with owner_keys the fix asks for a signed line": {
			func(f *Facts) {
				f.Policy.SignedApprovals = true
				changes(f, edited("ci/run"))
			},
			findings{waits(Fence, "ci/run", "`landbot approve --key FILE --repo NAME wc-3 "+string(readySHA)+"`")},
		},
	}.judge(t, fenced)
}

func TestAnApprovalIsRecordedWithWhatItCleared(t *testing.T) {
	f := passing()
	f.Approved, f.Policy.Fence = true, scope.MustSet("ci/")
	needless := Cleared(f)
	changes(&f, edited("ci/run"))
	f.Work.Leaks = []Leak{{}}
	both := Cleared(f)
	f.Approved = false
	if got := fmt.Sprint(needless, both, Cleared(f)); got != "[] [fence secrets] []" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyItsOwnFindingsShowThatAnEpicCutsCorners(t *testing.T) {
	for finding, want := range map[Finding]bool{
		{Check: Tests, Waiting: true}: true, {Check: Undo}: true, {Check: Files}: true, {Check: Files, Waiting: true}: false, {Check: Scope}: false,
	} {
		if CutsCorners([]Finding{finding}) != want {
			t.Errorf("%+v: want %t", finding, want)
		}
	}
}
