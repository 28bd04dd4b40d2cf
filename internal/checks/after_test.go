package checks

import (
	"testing"

	"landbot/internal/protocol"
)

func needing(needs ...Need) func(*Facts) { return func(f *Facts) { f.After.Direct = needs } }

func TestAfter(t *testing.T) {
	named := func(stage Stage) Need { return Need{Epic: "wc-1", Pull: 7, Stage: stage} }
	tied := func(tie Tie, stage Stage) Need { return Need{Epic: "wc-1", Pull: 7, Tie: tie, Stage: stage} }
	stacked := func(stage Stage) func(*Facts) {
		return func(f *Facts) { f.Pull.Base, f.After.Direct = "claude/wc-1", []Need{tied(ByStack, stage)} }
	}
	table{
		"what has landed, or stands ahead, holds nothing": {needing(named(Arrived), named(Ahead)), nil},
		"what is under way holds it":                      {needing(named(Underway)), findings{waits(After, "", "after wc-1, which has not landed", "comment `EPIC wc-3 AFTER none`")}},
		"an unknown id shows, and waits":                  {needing(named(Unheard)), findings{waits(After, "", "wc-1, which landbot has not heard of")}},
		"reverted work has not landed":                    {needing(named(TakenBack)), findings{waits(After, "", "no longer on main")}},
		"nor has work on another branch":                  {needing(named(Elsewhere)), findings{waits(After, "", "not on main")}},
		"abandoned work refuses, and the fix keeps the rest": {
			needing(named(Abandoned), Need{Epic: "wc-2", Stage: Arrived}, Need{Epic: "wc-9", Stage: Arrived, Led: true}, tied(ByDependsOn, Arrived)),
			findings{refuses(After, "", "wc-1, which was cancelled", "`EPIC wc-3 AFTER wc-2`")},
		},
		"a coordinator's line is for a coordinator to lift": {
			needing(Need{Epic: "wc-1", Stage: Underway, Led: true}), findings{waits(After, "", "have a coordinator or owner comment")},
		},
		"Depends-On names a pull request":   {needing(tied(ByDependsOn, Underway)), findings{waits(After, "", "pull request #7 (wc-1)", "take #7 out of Depends-On")}},
		"one that does not exist refuses":   {needing(Need{Pull: 7, Tie: ByDependsOn}), findings{refuses(After, "", "pull request #7, which this repository does not have")}},
		"a stack waits, for its base too":   {stacked(Underway), findings{waits(After, "", "targets the branch of pull request #7", "retargets this to main")}},
		"until it has been retargeted":      {stacked(Arrived), findings{waits(After, "")}},
		"a stack on abandoned work refuses": {stacked(Abandoned), findings{refuses(After, "", "rebase onto main")}},
		"an unreadable line refuses": {
			func(f *Facts) { f.After.Fault = protocol.Fault{Cause: "It is garbled.", Fix: "Mend it."} }, findings{refuses(After, "", "garbled", "Mend")},
		},
		"a cycle refuses, and is spelled out": {
			func(f *Facts) { f.After.Cycle = []Need{named(Underway), {Epic: "wc-3"}} },
			findings{refuses(After, "", "wc-3 comes after wc-1, which comes after wc-3.")},
		},
		"so does too long a chain": {func(f *Facts) { f.After.Excessive = true }, findings{refuses(After, "", "more than 100")}},
		"head does not repeat what after says": {
			func(f *Facts) { f.After.Direct, f.Head.Stacked = []Need{named(Underway)}, []int{7, 8} },
			findings{waits(Head, "", "#8"), waits(After, "")},
		},
		"its merge is judged once it no longer waits": {
			func(f *Facts) { f.After.Direct, f.Merge.Conflicts = []Need{named(Underway)}, []string{"src/count"} }, findings{waits(After, "")},
		},
	}.judge(t, passing)
}

func TestANeedMeansAnEpicOrOnePullRequest(t *testing.T) {
	epic, pull := Need{Epic: "wc-1", Pull: 7}, Need{Epic: "wc-1", Pull: 7, Tie: ByDependsOn}
	if !epic.Is("WC-1", 8) || epic.Is("wc-2", 7) || !pull.Is("wc-2", 7) || pull.Is("wc-1", 8) {
		t.Error("AFTER must go by the epic, and Depends-On by the number")
	}
}

func TestNeedsDifferInAnyPart(t *testing.T) {
	some := []Need{{Epic: "wc-1"}}
	for _, other := range []Needs{{Direct: some}, {Cycle: some}, {Excessive: true}, {Fault: protocol.Fault{Cause: "x"}}} {
		same := other
		if other.Equal(Needs{}) || !other.Equal(same) {
			t.Errorf("%+v is compared wrongly", other)
		}
	}
}

func TestARefusalHingesOnACheckOnlyIfNoCommitIsNeeded(t *testing.T) {
	outside, leak, stale, atFence := Finding{Check: Scope}, Finding{Check: Secrets}, Finding{Check: Lane}, Finding{Check: Fence, Waiting: true}
	if !Hinges([]Finding{outside, leak, atFence}, Scope) || Hinges([]Finding{outside, stale}, Scope) || Hinges([]Finding{leak}, Scope) ||
		Hinges([]Finding{{Check: After, Waiting: true}}, After) {
		t.Error("want only a refusal by that check, beside others that a line can clear")
	}
}
