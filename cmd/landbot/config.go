package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newConfigCommand(file *configFile) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Work with the config file",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "check",
		Short: "Validate the config, and warn of what is weaker than it looks",
		Long: "Validate the config, and warn of what is weaker than it looks. It contacts no server.\n" +
			"Exits 0 if the config is valid, even with warnings, and 2 if it is not.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := file.Load()
			if err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), err)
				return exitStatus(exitError)
			}
			for _, warning := range cfg.Warnings() {
				fmt.Fprintln(cmd.OutOrStdout(), "warning:", warning)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is valid.\n", file.Path())
			return nil
		},
	})
	return cmd
}
