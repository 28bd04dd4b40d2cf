package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"landbot/internal/cli/operations"
	"landbot/internal/server/admin"
)

// operator is the flags that the commands that operate a running landbot share.
type operator struct {
	operations.Server
	repo string
}

func newOperator(file *configFile) *operator { return &operator{Server: operations.Server{File: file}} }

func (o *operator) register(cmd *cobra.Command, repoUsage string) {
	cmd.Flags().StringVar(&o.URL, "admin-url", "", "`URL` of the admin port, instead of the config's (default $LANDBOT_ADMIN_URL; token: $LANDBOT_ADMIN_TOKEN)")
	cmd.Flags().StringVar(&o.repo, "repo", "", repoUsage)
	_ = cmd.RegisterFlagCompletionFunc("repo", o.completeRepo) // the flag exists
	cmd.ValidArgsFunction = cobra.NoFileCompletions
}

// run makes a RunE that calls the server, and says what to do if that fails.
func (o *operator) run(use func(cmd *cobra.Command, args []string, client admin.Client) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		// An unset variable in a script must not come to mean every repository.
		if cmd.Flags().Changed("repo") && o.repo == "" {
			return errors.New("--repo is empty")
		}
		return o.Call(func(client admin.Client) error { return use(cmd, args, client) })
	}
}

// repoOf is the repository that the argument or --repo names, if either does.
func (o *operator) repoOf(args []string) (string, error) {
	switch {
	case len(args) == 0:
		return o.repo, nil
	case args[0] == "":
		return "", errors.New("the repository's name is empty")
	case o.repo != "" && !strings.EqualFold(o.repo, args[0]):
		return "", errors.New("name the repository as an argument or with --repo, not both")
	}
	return args[0], nil
}

func (o *operator) completeRepo(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return o.Repos(cmd.Context()), cobra.ShellCompDirectiveNoFileComp
}

func completeFrom[T ~string](cmd *cobra.Command, flag string, choices []T) {
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}
