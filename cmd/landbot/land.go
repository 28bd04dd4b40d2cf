package main

import (
	"github.com/spf13/cobra"

	"landbot/internal/cli/oneshot"
)

func landCommand(file *configFile) *cobra.Command {
	var (
		flags   jobFlags
		keyFile string
	)
	cmd := &cobra.Command{
		Use:   "land LINE...",
		Short: "Judge READY lines, and land those that pass with a signed record",
		Long:  "Run every check and the gate on each READY line, and push the merges. Holding the key is the authority.\n" + verdictExits,
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, lines []string) error {
			landing, err := flags.ToLand(cmd.Context(), cmd.ErrOrStderr(), file, lines, keyFile)
			if err != nil {
				return err
			}
			return printResults(cmd, oneshot.Run(cmd.Context(), landing), flags.json)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&keyFile, "key", "", "sign with the key in `FILE` (default: the config's; with no config, one made in your config folder)")
	return cmd
}
