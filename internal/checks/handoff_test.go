package checks

import (
	"testing"

	"landbot/internal/protocol"
)

func TestHandoffMustSayThatThisEpicIsReady(t *testing.T) {
	table{
		"a good one passes": {func(*Facts) {}, nil},
		"a missing one is refused": {
			func(f *Facts) { f.Work.Handoff = HandoffFile{Path: handoffFile, Missing: true} },
			findings{refuses(Handoff, handoffFile, "handoff/wc-3.json is missing at aaaaaaa", "Commit the handoff", "landbot submit wc-3 --")},
		},
		"a missing one does not hide a branch outside branch_prefix": {
			func(f *Facts) {
				f.Work.Handoff, f.Policy.BranchPrefix = HandoffFile{Path: handoffFile, Missing: true}, "agent/"
			},
			findings{refuses(Handoff, handoffFile), refuses(Handoff, handoffFile, "does not start with agent/")},
		},
		"an unreadable one is refused with each problem": {
			func(f *Facts) {
				f.Work.Handoff = HandoffFile{Path: handoffFile, Problems: []string{"it is not JSON.", "it is too long"}}
			},
			findings{refuses(Handoff, handoffFile, "wc-3.json: it is not JSON. Correct"), refuses(Handoff, handoffFile, "it is too long.")},
		},
		"another epic's is refused": {
			func(f *Facts) { f.Work.Handoff.Content.Epic = "wc-4" },
			findings{refuses(Handoff, handoffFile, "for epic wc-4, not wc-3")},
		},
		"the id's letter case does not matter": {func(f *Facts) { f.Work.Handoff.Content.Epic = "WC-3" }, nil},
		"another branch's is refused": {
			func(f *Facts) { f.Work.Handoff.Content.Branch = "claude/old" },
			findings{refuses(Handoff, handoffFile, "names the branch claude/old, not claude/wc-3")},
		},
		"any branch will do when no other is known": {func(f *Facts) { f.Pull.Branch = "" }, nil},
		"a branch under branch_prefix passes":       {func(f *Facts) { f.Policy.BranchPrefix = "claude/" }, nil},
		"a branch outside it is refused, by this check alone": {
			func(f *Facts) { f.Policy.BranchPrefix = "agent/" },
			findings{refuses(Handoff, handoffFile, "claude/wc-3 does not start with agent/")},
		},
		"unfinished work is refused": {
			func(f *Facts) { f.Work.Handoff.Content.Status = "working" },
			findings{refuses(Handoff, handoffFile, "status is working, not ready")},
		},
		"fields that could not be read are not also called wrong": {
			func(f *Facts) {
				f.Policy.BranchPrefix = "claude/"
				f.Work.Handoff.Content, f.Work.Handoff.Problems = &protocol.Handoff{}, []string{"epic is missing"}
			},
			findings{refuses(Handoff, handoffFile, "epic is missing"), refuses(Handoff, handoffFile, "no lane"), refuses(Handoff, handoffFile, "no run")},
		},
	}.judge(t, passingWithEvidence)
}

func TestOptionalEvidenceIsJudgedWhenTheWorkBringsIt(t *testing.T) {
	badButOptional := func() Facts {
		f := passingWithEvidence()
		f.Policy.EvidenceRequired, f.Policy.Rule = false, paths("src/", "handoff/")
		f.Work.Handoff.Content.Status, f.Work.Runs, f.Work.LaneReached = "blocked", nil, false
		return f
	}
	table{
		"the work changes its handoff": {
			func(f *Facts) { changes(f, edited(handoffFile)) },
			findings{refuses(Handoff, handoffFile, "blocked"), refuses(Run, handoffFile), refuses(Lane, handoffFile)},
		},
		"the handoff is left from earlier work": {func(f *Facts) { changes(f, edited("src/count")) }, nil},
		"the work changes another epic's":       {func(f *Facts) { changes(f, edited("handoff/wc-4.json")) }, nil},
	}.judge(t, badButOptional)
}
