package checks

import (
	"strings"
	"testing"

	"landbot/internal/protocol"
)

func TestOnlyMiswrittenEvidenceGetsASkeleton(t *testing.T) {
	for name, c := range map[string]struct {
		given     func(*Facts)
		skeletons int
	}{
		"no handoff":              {func(f *Facts) { f.Work.Handoff = HandoffFile{Path: handoffFile, Missing: true} }, 1},
		"a missing field":         {func(f *Facts) { f.Work.Handoff.Problems = []string{"session is missing"} }, 1},
		"another branch's":        {func(f *Facts) { f.Work.Handoff.Content.Branch = "old" }, 1},
		"no run":                  {func(f *Facts) { f.Work.Runs = nil }, 1},
		"an unknown status":       {func(f *Facts) { f.Work.Runs[0].Content.Status = "ok" }, 1},
		"a required result lacks": {func(f *Facts) { f.Policy.Results = []string{"lint"} }, 1},
		"faults in all three":     {func(f *Facts) { f.Work.Handoff.Content.Epic, f.Work.Runs, f.Work.LaneReached = "wc-4", nil, false }, 1},
		"a failed run":            {func(f *Facts) { f.Work.Runs[0].Content.Status = "failed" }, 0},
		"code after the run":      {func(f *Facts) { f.Work.SinceLane = append(f.Work.SinceLane, edited("src/count")) }, 0},
		"a run of another commit": {func(f *Facts) { f.Work.Runs[0].Content.Head = f.SHA }, 1},
		"a run with no results":   {func(f *Facts) { f.Work.Runs[0].Content.Results = nil }, 1},
		"an open child": {func(f *Facts) {
			f.Work.Handoff.Content.Children, f.Work.Handoff.Problems = []protocol.Child{{Outcome: "open"}}, []string{"children[0] is still open"}
		}, 0},
		"a blocking question": {func(f *Facts) {
			f.Work.Handoff.Content.Questions, f.Work.Handoff.Problems = []protocol.Question{{Blocking: true}}, []string{"questions[0] is still blocking"}
		}, 0},
	} {
		f := passingWithEvidence()
		c.given(&f)
		var fixes string
		for _, finding := range Judge(f) {
			fixes += finding.Fix
		}
		if strings.Count(fixes, "landbot submit") != 1 || strings.Count(fixes, "By hand") != c.skeletons {
			t.Errorf("%s: want submit once, and %d skeletons, in: %s", name, c.skeletons, fixes)
		}
	}
}

func TestASkeletonKeepsWhatTheWorkerGotRight(t *testing.T) {
	f := passingWithEvidence()
	f.Work.Handoff.Content.Profile, f.Work.Handoff.Content.Session = "backend", strings.Repeat("x", 256)
	for _, want := range []string{`"profile": "backend"`, `"session": "by-hand"`, `"results": [{"id": "test", `} {
		if got := skeleton(f); !strings.Contains(got, want) {
			t.Errorf("want %s in %s", want, got)
		}
	}
	f.Work.Handoff.Content.Profile, f.Policy.Results = "", []string{"lint"}
	for _, want := range []string{`"profile": "worker"`, `"results": [{"id": "lint", `} {
		if got := skeleton(f); !strings.Contains(got, want) {
			t.Errorf("want %s in %s", want, got)
		}
	}
}

func TestOnlyAdviceOnEvidenceIsSplitFromAFix(t *testing.T) {
	for check, lines := range map[ID]int{Handoff: 1, Run: 1, Lane: 1, Scope: 0} {
		fix, advice := Finding{Check: check, Fix: "Mend it.\nThe short way"}.SplitFix()
		if len(advice) != lines || strings.Contains(fix, "short way") != (lines == 0) {
			t.Errorf("%s: %q, then %q", check, fix, advice)
		}
	}
}
