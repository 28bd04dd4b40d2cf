package report

import (
	"fmt"
	"strings"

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

// GateRun says how a run ended.
func GateRun(result, what string) string {
	if what == "" {
		return "gate: " + result
	}
	return fmt.Sprintf("gate: %s: %s", result, quote.OneLine(what))
}
