package terms

import (
	"testing"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
)

func TestOnlyFreshWorkSkipsAStaleGate(t *testing.T) {
	green := checks.Facts{CI: []ci.Result{{State: ci.Success}}}
	fenced, strict := green, green
	strict.Head.MustBeCurrent = true
	fenced.Policy.Fence, fenced.Merge.Changes = scope.MustSet("ci/"), []object.Change{{Path: "ci/run"}}
	recorded := checks.Facts{Policy: checks.Policy{EvidenceRequired: true}, Work: checks.Work{
		Handoff: checks.HandoffFile{Content: &protocol.Handoff{Lane: &protocol.Lane{Head: "abc"}}},
		Runs:    []checks.RunFile{{Content: &protocol.Run{Head: "abc", Status: "passed", Results: []protocol.Result{{Outcome: "passed"}}}}},
	}}
	for rule, row := range map[string]struct {
		facts  checks.Facts
		behind int
		aided  bool
		want   bool
	}{
		"required checks vouch for it":   {green, 0, false, true},
		"so does a recorded run":         {recorded, 0, false, true},
		"one landing behind is fresh":    {green, 1, false, true},
		"unless it must be up to date":   {strict, 1, false, false},
		"which it is":                    {strict, 0, false, true},
		"two are stale":                  {green, 2, false, false},
		"nothing vouches for it":         {checks.Facts{}, 0, false, false},
		"git did not merge it by itself": {green, 0, true, false},
		"it changes a fenced path":       {fenced, 0, false, false},
	} {
		if got := Fresh(row.facts, row.behind, row.aided); got != row.want {
			t.Errorf("%s: fresh is %t", rule, got)
		}
	}
}
