package main

import (
	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"landbot/internal/cli/trust"
)

func keyCommand(file *configFile) *cobra.Command {
	return &cobra.Command{
		Use:   "key",
		Short: "Print the public key that signs landings",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			public, err := trust.OwnKey(file)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(ssh.MarshalAuthorizedKey(public))
			return err
		},
	}
}
