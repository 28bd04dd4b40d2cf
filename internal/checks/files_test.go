package checks

import (
	"testing"

	"landbot/internal/checks/hazard"
)

func guardedFiles() Facts {
	f := passing()
	f.Policy.Rule, f.Policy.Guards = paths("**"), Guards{Files: true, MaxFileSize: 5 << 20}
	return f
}

func TestFilesNamesEachHazardAndItsFix(t *testing.T) {
	finding := func(found GuardFacts) func(*Facts) { return func(f *Facts) { f.Guarded = found } }
	markers := GuardFacts{Markers: []hazard.Markers{{Path: "a", First: 2, Last: 6}}}
	table{
		"conflict markers": {finding(markers), findings{refuses(Files, "a", "from line 2 to line 6", "EPIC wc-3 APPROVE "+string(readySHA))}},
		"twins": {
			finding(GuardFacts{Twins: []hazard.Twins{{Path: "A", Other: "a"}, {Path: "e\u0301", Other: "\u00e9"}}}),
			findings{refuses(Files, "A", "A differs from a only in letter case", "git mv -- A NAME"), refuses(Files, "e\u0301", `"e\u0301" differs from "\u00e9" only in Unicode form`)},
		},
		"a large blob": {
			finding(GuardFacts{Oversized: []Oversized{{Commit: otherSHA, Path: "a", Size: 5<<20 + 1}}}),
			findings{refuses(Files, "a", "Commit ccccccc adds a, of 5.0 MiB (5,242,881 bytes)", "5,242,880 bytes", "git reset $(git merge-base HEAD origin/main)")},
		},
		"links": {
			finding(GuardFacts{Escapes: []hazard.Escape{{Path: "a", Target: "/x\ny"}, {Path: "b", Target: ".git", IntoGit: true}}}),
			findings{refuses(Files, "a", `to "/x\ny", which leads out of`, "git rm -- a"), refuses(Files, "b", "leads into .git")},
		},
		"merge attributes": {
			finding(GuardFacts{Attributes: []hazard.Attribute{{Path: "a", Line: 3, Pattern: "*.go", Setting: "merge=union"}, {Path: "b"}}}),
			findings{refuses(Files, "a", "a, line 3, sets merge=union for *.go"), refuses(Files, "b", "over 1 MiB")},
		},
		"it is off unless the policy says so": {func(f *Facts) { f.Guarded, f.Policy.Guards = markers, Guards{Undo: true} }, nil},
		"an owner's approval clears it":       {func(f *Facts) { f.Guarded, f.Approved = markers, true }, nil},
		"stacked work is judged once the other has landed": {
			func(f *Facts) { f.Guarded, f.Head.Stacked = markers, []int{4} }, findings{waits(Head, "")},
		},
	}.judge(t, guardedFiles)
}

func TestNoScopeCoversAnotherEpicsEvidence(t *testing.T) {
	table{
		"its handoff is not changed": {
			changing(edited("handoff/wc-4.json")),
			findings{refuses(Files, "handoff/wc-4.json", "the handoff of wc-4", "git checkout origin/main -- handoff/wc-4.json")},
		},
		"nor deleted, nor its run": {
			changing(deleted("handoff/wc-4.json"), deleted(runFile), edited("runs/2.json")),
			findings{refuses(Files, "handoff/wc-4.json"), refuses(Files, runFile, "another epic's run file"), refuses(Files, "runs/2.json")},
		},
		"it may come back with reverted work": {changing(added("handoff/wc-4.json"), added(runFile)), nil},
		"the epic's own may change": {
			func(f *Facts) {
				f.Merge.Changes, f.Guarded.OwnRuns = append(f.Merge.Changes, edited("handoff/WC-3.json"), deleted(runFile)), []string{runFile}
			}, nil,
		},
		"so may other files in those folders": {changing(edited("handoff/schema.json"), deleted("runs/README.md")), nil},
	}.judge(t, guardedFiles)
}
