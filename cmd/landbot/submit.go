package main

import (
	"errors"

	"github.com/spf13/cobra"

	"landbot/internal/cli/submit"
)

func submitCommand(file *configFile) *cobra.Command {
	var (
		options submit.Options
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "submit EPIC [flags] -- COMMAND...",
		Short: "Test the committed work, record it, push, say READY, and wait for the answer",
		Long: `In your checkout: run COMMAND on HEAD, commit the run file and handoff, push the branch, open or find
its pull request, say READY, and wait. It needs no config, only your token: $LANDBOT_TOKEN, or else
$GITEA_TOKEN on Gitea, and $GITHUB_TOKEN or $GH_TOKEN on GitHub. After any failure, run it again.

Exit codes: 0 landed, 1 COMMAND failed or the work was refused, 2 usage or could not submit, 3 already
landed, 4 still waiting at --timeout. With --print or --no-wait, 0 means only that it got that far.`,
		Example: "  landbot submit wc-3 -- go test ./...",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || cmd.ArgsLenAtDash() != 1 && len(args) > 1 || cmd.ArgsLenAtDash() == 0 {
				return errors.New("write it as `landbot submit wc-3 -- go test ./...`: the epic, then --, then the command that tests the work")
			}
			options.Epic, options.Command, options.Config = args[0], args[1:], file.Named()
			options.Stdout, options.Stderr, options.Progress = cmd.OutOrStdout(), cmd.ErrOrStderr(), cmd.ErrOrStderr()
			if asJSON {
				options.Stdout = options.Stderr
			}
			result, err := submit.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			return printSubmission(cmd, result, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Base, "base", "", "land on this `BRANCH`, or stack on another pull request's (default: the repository's main one)")
	flags.StringVar(&options.Title, "title", "", "`TITLE` of a new pull request (default: the id and the last commit's subject)")
	flags.StringArrayVar(&options.After, "after", nil, "land only after the epic with this `ID` (repeatable, or with commas); none lifts it")
	flags.StringVar(&options.URL, "url", "", "`URL` of the repository to land in, or of its forge (default: what origin tells)")
	flags.BoolVar(&options.Print, "print", false, "ask no forge: stop after the push, and print the READY line")
	flags.BoolVar(&options.NoWait, "no-wait", false, "stop after saying READY")
	flags.StringArrayVar(&options.Results, "result", nil, "record COMMAND as the result with this `ID` (repeatable; default: test)")
	flags.StringVar(&options.Profile, "profile", "", "the handoff's profile, a `NAME` that rules may match (default: the one it has, or worker)")
	flags.StringVar(&options.HandoffDir, "handoff-dir", "", "the `FOLDER` of handoffs (default: found out)")
	flags.StringVar(&options.RunsDir, "runs-dir", "", "the `FOLDER` of run files (default: found out)")
	registerWaitFlags(cmd, &options.Wait, &asJSON)
	return cmd
}

func printSubmission(cmd *cobra.Command, result submit.Result, asJSON bool) error {
	if err := result.Print(cmd.OutOrStdout(), cmd.ErrOrStderr(), asJSON); err != nil {
		return err
	}
	code := verdictCodes[result.Summary().Verdict]
	if code == exitOK || result.Stage == submit.Pushed || result.Stage == submit.Said {
		return nil
	}
	return exitStatus(code)
}
