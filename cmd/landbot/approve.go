package main

import (
	"github.com/spf13/cobra"

	"landbot/internal/cli/approval"
)

func approveCommand(*configFile) *cobra.Command {
	var (
		keyFile, repo string
		forTests      bool
	)
	cmd := &cobra.Command{
		Use:   "approve --key FILE --repo NAME EPIC SHA",
		Short: "Print an owner's signed APPROVE line",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return approval.Print(cmd.OutOrStdout(), keyFile, repo, args[0], args[1], forTests)
		},
	}
	cmd.Flags().StringVar(&keyFile, "key", "", "sign with the key in `FILE`; for a public or locked key, through ssh-agent")
	cmd.Flags().StringVar(&repo, "repo", "", "the repository's `NAME`, as owner/name")
	cmd.Flags().BoolVar(&forTests, "tests", false, "also accept what the tests check found")
	return cmd
}
