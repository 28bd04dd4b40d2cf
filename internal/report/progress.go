package report

import (
	"cmp"
	"fmt"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/protocol/quote"
	"landbot/internal/queue"
)

// GateProgress says which prefixes are under test. trials[0] is the branch's own.
func GateProgress(base string, trials []queue.Trial) string {
	var running []string
	for k, trial := range trials {
		if trial.Running && k == 0 {
			running = append(running, base+" itself")
		} else if trial.Running {
			running = append(running, fmt.Sprintf("%s + %s", base, Count(k, "merge")))
		}
	}
	return "gate: testing " + strings.Join(running, ", ")
}

var questions = map[checks.Question]string{
	checks.AskOld: "proof: the old tests on the new code",
	checks.AskRed: "proof: the new tests on the old code, which should be red",
}

// GateRun says how a run ended.
func GateRun(question checks.Question, result, what string) string {
	said := cmp.Or(questions[question], "gate") + ": " + result
	if what == "" || question == checks.AskRed && result == "red" {
		return said
	}
	return said + ": " + quote.OneLine(what)
}
