package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/internal/record/keys"
)

func approveCommand(*configFile) *cobra.Command {
	var keyFile, repo string
	cmd := &cobra.Command{
		Use:   "approve --key FILE --repo NAME EPIC SHA",
		Short: "Print an owner's signed APPROVE line",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if keyFile == "" {
				return errors.New("give --key FILE: one of owner_keys, or its .pub file if ssh-agent holds it")
			}
			if err := checkRepoFlag(repo); err != nil {
				return err
			}
			epic, ok := protocol.ParseEpicID(strings.TrimSpace(args[0]))
			if !ok {
				return fmt.Errorf("%q is not an epic's id, such as wc-3", args[0])
			}
			sha, ok := object.ParseID(strings.TrimSpace(args[1]))
			if !ok {
				return fmt.Errorf("%q is not a full sha of 40 or 64 digits; copy it from the READY line", args[1])
			}
			signer, err := keys.Load(keyFile)
			if err != nil {
				return err
			}
			signature, err := record.SignApproval(signer, repo, string(epic), sha)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "EPIC %s APPROVE %s SIG %s\n", epic, sha, signature)
			return nil
		},
	}
	cmd.Flags().StringVar(&keyFile, "key", "", "sign with the key in `FILE`; for a public or locked key, through ssh-agent")
	cmd.Flags().StringVar(&repo, "repo", "", "the repository's `NAME`, as owner/name")
	return cmd
}
