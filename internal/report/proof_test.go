package report

import (
	"strings"
	"testing"

	"landbot/internal/life"
	"landbot/internal/record"
)

func TestALandingSaysWhatItsProofShowed(t *testing.T) {
	for want, proof := range map[string]record.Proof{
		"no test file edited":                {},
		"1 test passed; no test file edited": {Old: "@dave", Tests: 1},
		"main's tests pass on the new code; the epic's tests fail without its change; 412 tests passed (3 new); 1 test file edited or deleted": {
			Old: record.Passed, Red: record.Failed, Tests: 412, Added: 3, Edited: 1,
		},
		"main's tests fail on the new code, which an owner approved; 2 test files edited or deleted, 1 test removed or skipped": {
			Old: record.Failed, Removed: 1, Edited: 2,
		},
		"main's tests could not judge the new code, since they failed without it too; no test file edited": {Old: record.Unproven},
	} {
		answer := life.Answer{Key: "k", Epic: "wc-3", SHA: ready, Base: "main", State: life.Landed, Merge: merge, Proof: &proof}
		for _, text := range []string{Reply(answer), Plain(answer), Summary(answer)} {
			if !strings.HasPrefix(text, "wc-3 landed on main as 9baab71.\n\nProof: "+want+".") {
				t.Errorf("want %q in:\n%s", want, text)
			}
		}
		marker, _ := ReadMarker(Reply(answer))
		if got := VerdictOf(*marker.Answer).Proof; got == nil || *got != proof {
			t.Errorf("wait would print the proof %+v, want %+v", got, proof)
		}
		answer.State = life.Reverted
		if strings.Contains(Plain(answer), "Proof") {
			t.Errorf("a reverted epic still has a proof:\n%s", Plain(answer))
		}
	}
}
