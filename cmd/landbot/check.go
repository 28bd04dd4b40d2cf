package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"landbot/internal/checks"
	"landbot/internal/cli/oneshot"
	"landbot/internal/report"
)

const verdictExits = `
Exit codes: 0 passes or landed, 1 refused, 2 usage or could not check, 3 already landed, 4 waiting.
With several lines: the first of 2, 1, 4, 3, 0 that occurred.`

func checkCommand(file *configFile) *cobra.Command {
	var flags jobFlags
	cmd := &cobra.Command{
		Use:     "check LINE...",
		Short:   "Judge READY lines against a git remote, and change nothing",
		Long:    "Run every check but the gate on each READY line, each against the merge of those before it.\n" + verdictExits,
		Example: `  landbot check --scope src/ "EPIC wc-3 READY $(git rev-parse HEAD) pending"`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, lines []string) error {
			job, err := flags.job(cmd, file, lines)
			if err != nil {
				return err
			}
			return printResults(cmd, oneshot.Run(cmd.Context(), job), flags.json)
		},
	}
	flags.register(cmd)
	return cmd
}

// printResults prints a verdict for each line, and returns the exit status that they come to.
func printResults(cmd *cobra.Command, results []oneshot.Result, asJSON bool) error {
	var codes []int
	for i, result := range results {
		verdict := report.VerdictOf(result.Answer)
		codes = append(codes, verdictCodes[verdict.Verdict])
		if result.Err != nil {
			verdict.Error, codes[i] = result.Err.Error(), exitError
			fmt.Fprintf(cmd.ErrOrStderr(), "landbot: %s: %v\n", result.Epic, result.Err)
		}
		if err := printResult(cmd.OutOrStdout(), result, verdict, asJSON, i > 0); err != nil {
			return err
		}
	}
	for _, code := range []int{exitError, exitRefused, exitWaiting, exitAlreadyLanded} {
		if slices.Contains(codes, code) {
			return exitStatus(code)
		}
	}
	return nil
}

var verdictCodes = map[checks.Verdict]int{checks.Refused: exitRefused, checks.Waiting: exitWaiting, checks.AlreadyLanded: exitAlreadyLanded}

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
