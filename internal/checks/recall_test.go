package checks

import (
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
)

func TestARevertIsCleanAndHasAnOwnerAtTheFence(t *testing.T) {
	plain, fenced := []object.Change{edited("src/count")}, []object.Change{edited("src/count"), deleted("ci/run")}
	for name, row := range map[string]struct {
		facts RecallFacts
		want  findings
	}{
		"a clean one passes":        {RecallFacts{Changes: plain}, nil},
		"a conflict is named":       {RecallFacts{Conflicts: []string{"src/count"}, Approved: true}, findings{refuses(Merge, "src/count", "later commit on main")}},
		"an empty one is no revert": {RecallFacts{}, findings{refuses(Merge, "", "off main already")}},
		"the fence needs an owner":  {RecallFacts{Changes: fenced}, findings{refuses(Fence, "ci/run", "Have an owner write the REVERT")}},
		"or an owner's signature":   {RecallFacts{Changes: fenced, Signed: true}, findings{refuses(Fence, "ci/run", "NAME wc-3 "+string(otherSHA))}},
		"an owner opens the fence":  {RecallFacts{Changes: fenced, Approved: true}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			row.facts.Epic, row.facts.Merge, row.facts.Base, row.facts.Fence = "wc-3", otherSHA, "main", scope.MustSet("ci/")
			row.want.match(t, JudgeRecall(row.facts))
		})
	}
}

func TestARecalledWorkerHearsWhoWhyAndWhatFollowed(t *testing.T) {
	findings{refuses(Merge, "", "dave had this work taken off main: too slow. Landed AFTER it, and not reverted with it: wc-4, wc-5.")}.
		match(t, []Finding{Recalled("main", "dave", "too\nslow.", []protocol.EpicID{"wc-4", "wc-5"})})
	if got := Recalled("main", "dave", "slow", nil).Message; got != "dave had this work taken off main: slow." {
		t.Errorf("with no followers: %q", got)
	}
}
