package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"landbot/internal/cli/oneshot"
	"landbot/internal/record/keys"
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
			job, err := flags.job(cmd, file, lines)
			if err != nil {
				return err
			}
			if job.Policy.Observe {
				return errors.New("this repository is in mode: observe, where nothing is pushed; use landbot check")
			}
			keyDir := job.Config.DataDir
			if job.Config.Path == "" && keyFile == "" {
				if keyDir, err = userKeyDir(); err != nil {
					return fmt.Errorf("give --key FILE: %w", err)
				}
				fmt.Fprintln(cmd.ErrOrStderr(), "signing with", keys.DefaultPath(keyDir))
			}
			if job.Signer, err = keys.Signing(cmp.Or(keyFile, job.Config.SigningKeyFile), keyDir); err != nil {
				return err
			}
			return printResults(cmd, oneshot.Run(cmd.Context(), job), flags.json)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&keyFile, "key", "", "sign with the key in `FILE` (default: the config's; with no config, one made in your config folder)")
	return cmd
}
