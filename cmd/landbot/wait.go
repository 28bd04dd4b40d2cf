package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"landbot/internal/cli/await"
	"landbot/internal/cli/oneshot"
	"landbot/internal/config"
	"landbot/internal/life"
	"landbot/internal/protocol/quote"
	"landbot/internal/server/admin"
)

// tokenVariables hold a worker's token, the first that is set. One forge's never goes to the other kind.
var tokenVariables = map[config.ForgeKind][]string{
	config.Gitea:  {"LANDBOT_TOKEN", "GITEA_TOKEN"},
	config.GitHub: {"LANDBOT_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"},
}

type waitFlags struct {
	tokenFile, bot    string
	timeout, interval time.Duration
	json              bool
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
	cmd.Flags().StringVar(&flags.tokenFile, "token-file", "", "`FILE` that holds the token")
	cmd.Flags().StringVar(&flags.bot, "bot", "", "believe only the comments of this `LOGIN`")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", 0, "give up after this long (default: never)")
	cmd.Flags().DurationVar(&flags.interval, "interval", 2*time.Second, "between polls; up to five times as long while nothing changes")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print one JSON object")
	return cmd
}

func (f waitFlags) token(kind config.ForgeKind) (config.Secret, error) {
	if f.tokenFile != "" {
		return admin.ReadToken(f.tokenFile)
	}
	for _, name := range tokenVariables[kind] {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return config.Secret(token), nil
		}
	}
	return "", nil // enough for a public repository
}

func (f waitFlags) wait(cmd *cobra.Command, url string) error {
	if f.timeout < 0 || f.interval < 50*time.Millisecond {
		return errors.New("--timeout must not be negative, and --interval must be 50ms or more")
	}
	pull, err := await.ParseURL(url)
	if err != nil {
		return err
	}
	token, err := f.token(pull.Kind)
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	if f.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	progress := func(text string) { fmt.Fprintln(cmd.ErrOrStderr(), quote.OneLine(text)) }
	answer, err := await.Waiter{Pull: pull, Token: token, Bot: f.bot, Interval: f.interval, Progress: progress}.Wait(ctx)
	switch {
	case err != nil && token == "":
		return fmt.Errorf("%w; no token was found in $%s", err, strings.Join(tokenVariables[pull.Kind], " or $"))
	case err != nil:
		return err
	case !f.json && (answer.State == "" || answer.State == life.New):
		fmt.Fprintln(cmd.OutOrStdout(), await.Standing(answer))
		return exitStatus(exitWaiting)
	}
	return printResults(cmd, []oneshot.Result{{Answer: answer}}, f.json)
}
