package doctor

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"landbot/internal/protocol/quote"
	"landbot/internal/report"
)

// Print lists the results with their fixes, and counts them.
func Print(out io.Writer, results []Result, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(out).Encode(struct {
			OK     bool     `json:"ok"`
			Checks []Result `json:"checks"`
		}{Healthy(results), results})
	}
	counts := map[Status]int{}
	for _, result := range results {
		counts[result.Status]++
		label := string(result.Status)
		if result.Status == Fail {
			label = "FAIL"
		}
		fmt.Fprintf(out, "%-8s %s\n", label, quote.OneLine(strings.TrimSpace(result.Subject+" "+result.Check)+": "+result.Detail))
		for _, line := range report.OutputTail(result.Output) {
			fmt.Fprintf(out, "%-8s | %s\n", "", quote.OneLine(line))
		}
		if result.Fix != "" {
			fmt.Fprintf(out, "%-8s fix: %s\n", "", quote.OneLine(result.Fix))
		}
	}
	_, err := fmt.Fprintf(out, "\n%d ok, %s, %d unknown, %s.\n",
		counts[OK], report.Count(counts[Warning], "warning"), counts[Unknown], report.Count(counts[Fail], "fault"))
	return err
}
