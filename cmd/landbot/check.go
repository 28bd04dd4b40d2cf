package main

import (
	"slices"

	"github.com/spf13/cobra"

	"landbot/internal/checks"
	"landbot/internal/cli/job"
	"landbot/internal/cli/oneshot"
	"landbot/internal/cli/verdicts"
	"landbot/internal/report"
)

const verdictExits = `
Exit codes: 0 passes or landed, 1 refused, 2 usage or could not check, 3 already landed, 4 waiting.
With several lines: the first of 2, 1, 4, 3, 0 that occurred.`

// jobFlags are the flags that check and land share.
type jobFlags struct {
	job.Flags
	json bool
}

func (f *jobFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Remote, "remote", "", "the repository's `URL` or path (default: this checkout's origin, else the forge's)")
	flags.StringVar(&f.Repo, "repo", "", "the repository's `NAME` in the config (default: the only entry)")
	flags.StringArrayVar(&f.Heads, "head", nil, "the `BRANCH` that holds the work, once or for each line (default: the brief's, else the handoff's)")
	flags.StringVar(&f.Base, "base", "", "land on this `BRANCH` (default: the first of branches)")
	flags.StringVar(&f.User, "user", "", "the author's `LOGIN`, for rules that name a user (default: the pull request's, on a forge)")
	flags.StringArrayVar(&f.Briefs, "brief", nil, "take the scope from the brief and grants in `FILE` (repeatable)")
	flags.StringArrayVar(&f.Approvals, "approval", nil, "read an owner's APPROVE line from `FILE` (repeatable)")
	flags.StringArrayVar(&f.Scope, "scope", nil, "allow the paths that match `PATTERN`, in place of the config's rules (repeatable)")
	flags.StringArrayVar(&f.Fence, "fence", nil, "also fence the paths that match `PATTERN` (repeatable)")
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each line")
}

func checkCommand(file *configFile) *cobra.Command {
	var flags jobFlags
	cmd := &cobra.Command{
		Use:   "check LINE...",
		Short: "Judge READY lines against a git remote, and change nothing",
		Long: "Run every check but the gate on each READY line, each against the merge of those before it.\n" +
			"In a checkout, a sha that is not pushed yet is judged from there.\n" + verdictExits,
		Example: `  landbot check --scope src/ "EPIC wc-3 READY $(git rev-parse HEAD) pending"`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, lines []string) error {
			checking, err := flags.ToCheck(cmd.Context(), cmd.ErrOrStderr(), file, lines)
			if err != nil {
				return err
			}
			return printResults(cmd, oneshot.Run(cmd.Context(), checking), flags.json)
		},
	}
	flags.register(cmd)
	return cmd
}

// printResults prints a verdict for each line, and returns the exit status that they come to.
func printResults(cmd *cobra.Command, results []oneshot.Result, asJSON bool) error {
	if err := verdicts.Print(cmd.OutOrStdout(), cmd.ErrOrStderr(), results, asJSON); err != nil {
		return err
	}
	codes := make([]int, len(results))
	for i, result := range results {
		codes[i] = verdictCodes[report.VerdictOf(result.Answer).Verdict]
		if result.Err != nil {
			codes[i] = exitError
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
