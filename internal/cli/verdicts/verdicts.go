// Package verdicts prints what check, land and wait found, as text or JSON.
package verdicts

import (
	"encoding/json"
	"fmt"
	"io"

	"landbot/internal/cli/oneshot"
	"landbot/internal/report"
)

// Print prints a verdict for each result. Why a line could not be checked goes to notes.
func Print(out, notes io.Writer, results []oneshot.Result, asJSON bool) error {
	for i, result := range results {
		verdict := report.VerdictOf(result.Answer)
		if result.Err != nil {
			verdict.Error = result.Err.Error()
			fmt.Fprintf(notes, "landbot: %s: %v\n", result.Epic, result.Err)
		}
		if err := printResult(out, result, verdict, asJSON, i > 0); err != nil {
			return err
		}
	}
	return nil
}

func printResult(out io.Writer, result oneshot.Result, verdict report.Verdict, asJSON, follows bool) error {
	switch {
	case asJSON:
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(verdict)
	case verdict.Error != "":
		return nil
	case follows:
		fmt.Fprintln(out)
	}
	_, err := io.WriteString(out, report.Plain(result.Answer))
	return err
}
