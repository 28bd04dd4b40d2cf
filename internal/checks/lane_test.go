package checks

import (
	"testing"

	"landbot/internal/git/object"
)

func TestRecordedCheckMustHaveRunOnTheCodeThatLands(t *testing.T) {
	since := func(later ...object.Change) func(*Facts) { return func(f *Facts) { f.Work.SinceLane = later } }
	table{
		"a verdict other than passed is refused": {
			func(f *Facts) { f.Work.Handoff.Content.Lane.Verdict = "partial" },
			findings{refuses(Lane, handoffFile, "lane.verdict is partial, not passed")},
		},
		"the lane's head must be an ancestor": {
			func(f *Facts) { f.Work.LaneReached = false },
			findings{refuses(Lane, handoffFile, "ran at bbbbbbb, which is not in the history of aaaaaaa")},
		},
		"evidence may change afterwards": {since(edited(handoffFile), added("runs/run-2.json")), nil},
		"each other path that changed is refused": {
			since(edited("src/count"), added(runFile), deleted("src/old")),
			findings{
				refuses(Lane, "src/count", "src/count changed after the recorded check ran at bbbbbbb", "Run the check again"),
				refuses(Lane, "src/old"),
			},
		},
		"another epic's handoff is no evidence": {since(edited("handoff/wc-4.json")), findings{refuses(Lane, "handoff/wc-4.json")}},
		"nor is any other file in the evidence folders": {
			since(added("runs/tool.sh"), added("runs/old/run-1.json"), added("handoff/wc-3"), added("handoff/old/wc-3.json")),
			findings{
				refuses(Lane, "runs/tool.sh"), refuses(Lane, "runs/old/run-1.json"),
				refuses(Lane, "handoff/wc-3"), refuses(Lane, "handoff/old/wc-3.json"),
			},
		},
		"a lane without a head is the handoff's fault alone": {
			func(f *Facts) {
				f.Work.Handoff.Content.Lane.Head, f.Work.LaneReached = "", false
				f.Work.Handoff.Content.Runs = []string{"run-1"}
				f.Work.Handoff.Problems = []string{"lane.head is missing"}
			},
			findings{refuses(Handoff, handoffFile, "lane.head is missing")},
		},
	}.judge(t, passingWithEvidence)
}
