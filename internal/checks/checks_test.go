package checks

import (
	"fmt"
	"slices"
	"testing"

	"landbot/internal/checks/ci"
	"landbot/internal/git/object"
	"landbot/internal/protocol/scope"
)

func TestAWorkerHearsEveryFaultAtOnceAndInOrder(t *testing.T) {
	f := passingWithEvidence()
	f.Pull.Draft = true
	f.Work.Handoff.Content.Status, f.Work.Runs, f.Work.LaneReached = "working", nil, false
	f.Policy.Fence = scope.MustSet("ci/")
	changes(&f, edited("ci/run"))
	f.Work.Leaks = []Leak{{Commit: readySHA, Path: "src/env", Rule: "github-pat"}}
	f.Merge.Conflicts = []string{"src/count"}
	f.CI = []ci.Result{{Name: "unit", State: ci.Failure}}
	f.Reviews.Required = 1
	findings{
		refuses(Head, ""), refuses(Handoff, handoffFile), refuses(Run, handoffFile), refuses(Lane, handoffFile),
		refuses(Scope, "ci/run"), waits(Fence, "ci/run"), refuses(Secrets, "src/env"), refuses(Merge, "src/count"),
		refuses(CI, ""), waits(Review, ""),
	}.match(t, Judge(f))
}

func TestEachChecksFindingsAreCappedAndCounted(t *testing.T) {
	for _, extra := range []int{0, 1, 50} {
		f := passing()
		f.Policy.Fence = scope.MustSet("vault/")
		var all []object.Change
		var outside, fenced findings
		for i := range MaxFindings + extra {
			path := fmt.Sprintf("vault/%03d", i)
			all, outside, fenced = append(all, added(path)), append(outside, refuses(Scope, path)), append(fenced, waits(Fence, path))
		}
		changes(&f, all...)
		if extra > 0 {
			rest := fmt.Sprintf("%d more findings", extra)
			outside = append(outside[:MaxFindings], refuses(Scope, "", rest))
			fenced = append(fenced[:MaxFindings], waits(Fence, "", rest))
		}
		got := Judge(f)
		slices.Concat(outside, fenced).match(t, got)
		if last := got[len(got)-1].Message; extra > 0 && last != fmt.Sprintf("%d more findings of this kind are not listed.", extra) {
			t.Errorf("%d over the cap are counted as: %s", extra, last)
		}
	}
}

func TestOneRefusalOutweighsAllWaiting(t *testing.T) {
	atFence, onCI := Finding{Check: Fence, Waiting: true}, Finding{Check: CI, Waiting: true}
	outside, stale := Finding{Check: Scope}, Finding{Check: Lane}
	for name, row := range map[string]struct {
		found    []Finding
		verdict  Verdict
		deciding []ID
	}{
		"nothing found": {nil, Pass, nil},
		"only waiting":  {[]Finding{atFence, atFence, onCI}, Waiting, []ID{Fence, CI}},
		"only refusals": {[]Finding{stale, outside, outside}, Refused, []ID{Lane, Scope}},
		"both":          {[]Finding{atFence, outside, onCI}, Refused, []ID{Scope}},
	} {
		if verdict, deciding := VerdictOf(row.found), Deciding(row.found); verdict != row.verdict || !slices.Equal(deciding, row.deciding) {
			t.Errorf("%s: %s by %v, want %s by %v", name, verdict, deciding, row.verdict, row.deciding)
		}
	}
}

func TestNobodyIsRefusedForAnEpicThatHasNotLanded(t *testing.T) {
	finding := func(check ID, path string, waiting bool) Finding {
		return Finding{Check: check, Path: path, Waiting: waiting, Message: "It clashes.", Fix: "Mend it."}
	}
	conflict := finding(Merge, "src/a", false)
	stands := refuses(Merge, "src/a", "It clashes. Mend it.")
	excuse := waits(Merge, "src/a", "It clashes. That is so only behind an epic that has not landed yet. Nothing yet")
	for name, row := range map[string]struct {
		inChain, alone []Finding
		want           findings
		excused        bool
	}{
		"a refusal met only in the chain waits": {[]Finding{conflict}, nil, findings{excuse}, true},
		"one met alone too stands":              {[]Finding{conflict}, []Finding{conflict}, findings{stands}, false},
		"another path's is not the same":        {[]Finding{conflict}, []Finding{finding(Merge, "src/b", false)}, findings{excuse}, true},
		"another check's is not the same":       {[]Finding{conflict}, []Finding{finding(Scope, "src/a", false)}, findings{excuse}, true},
		"waiting alone is no refusal":           {[]Finding{conflict}, []Finding{finding(Merge, "src/a", true)}, findings{excuse}, true},
		"what waits needs no excuse":            {[]Finding{finding(CI, "", true)}, nil, findings{waits(CI, "", "It clashes. Mend it.")}, false},
		"each is weighed by itself": {
			[]Finding{finding(Merge, "src/b", false), conflict}, []Finding{conflict}, findings{waits(Merge, "src/b"), stands}, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, excused := ExcusePredecessors(row.inChain, row.alone)
			row.want.match(t, got)
			if excused != row.excused {
				t.Errorf("excused is %t", excused)
			}
		})
	}
}

func TestAbandonedWorkBeneathIsTheOnlyFinding(t *testing.T) {
	facts := passing()
	changes(&facts, added("handoff/wc-2.json"))
	facts.Head.Closed = []ClosedPull{{Number: 4, Branch: "other"}}
	if got := Deciding(Judge(facts)); !slices.Equal(got, []ID{Head}) {
		t.Errorf("it is refused by %v", got)
	}
}
