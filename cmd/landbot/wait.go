package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"landbot/internal/cli/await"
	"landbot/internal/cli/oneshot"
)

type waitFlags struct {
	await.Options
	json bool
}

func waitCommand(*configFile) *cobra.Command {
	var flags waitFlags
	cmd := &cobra.Command{
		Use:   "wait URL",
		Short: "Block until a pull request's newest READY has an outcome, and print it",
		Long: `Block until a pull request's newest READY has an outcome, and print it as check does.
It needs no config, only a token that can read the pull request: $LANDBOT_TOKEN, or else
$GITEA_TOKEN for a /pulls/ URL, and $GITHUB_TOKEN or $GH_TOKEN for a /pull/ URL.

Exit codes: 0 landed or passed, 1 refused, withdrawn or reverted, 2 usage or the forge
cannot be read, 3 already landed, 4 still waiting at --timeout.`,
		Example:           "  landbot wait --timeout 30m https://git.example.com/acme/wordcount/pulls/4",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.wait(cmd, args[0]) },
	}
	registerWaitFlags(cmd, &flags.Options, &flags.json)
	return cmd
}

// registerForgeFlags adds the flags of every command that follows a pull request with a worker's token.
func registerForgeFlags(cmd *cobra.Command, options *await.Options) {
	cmd.Flags().StringVar(&options.TokenFile, "token-file", "", "`FILE` that holds the token")
	cmd.Flags().StringVar(&options.Bot, "bot", "", "believe only the comments of this `LOGIN`")
	cmd.Flags().DurationVar(&options.Interval, "interval", await.DefaultInterval, "between polls; up to five times as long while nothing changes")
}

// registerWaitFlags adds the flags that wait and submit share.
func registerWaitFlags(cmd *cobra.Command, options *await.Options, asJSON *bool) {
	registerForgeFlags(cmd, options)
	cmd.Flags().DurationVar(&options.Timeout, "timeout", 0, "give up waiting after this long (default: never)")
	cmd.Flags().BoolVar(asJSON, "json", false, "print one JSON object")
}

func (f waitFlags) wait(cmd *cobra.Command, url string) error {
	answer, err := await.Run(cmd.Context(), url, f.Options, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	if !f.json && await.Unanswered(answer) {
		fmt.Fprintln(cmd.OutOrStdout(), await.Standing(answer))
		return exitStatus(exitWaiting)
	}
	return printResults(cmd, []oneshot.Result{{Answer: answer}}, f.json)
}
