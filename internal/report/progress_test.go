package report

import (
	"testing"

	"landbot/internal/checks"
)

func TestAProofsRunSaysWhatItAsked(t *testing.T) {
	for _, c := range []struct {
		question           checks.Question
		result, what, want string
	}{
		{"", "green", "", "gate: green"},
		{"", "red", "It\nfailed", "gate: red: It failed"},
		{checks.AskOld, "red", "It failed", "proof: the old tests on the new code: red: It failed"},
		{checks.AskRed, "red", "It failed", "proof: the new tests on the old code, which should be red: red"},
		{checks.AskRed, "inconclusive", "No disk", "proof: the new tests on the old code, which should be red: inconclusive: No disk"},
	} {
		if got := GateRun(c.question, c.result, c.what); got != c.want {
			t.Errorf("%q, want %q", got, c.want)
		}
	}
}
