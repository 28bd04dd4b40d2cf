package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"landbot/internal/store/backup"
)

func restoreCommand(file *configFile) *cobra.Command {
	var (
		input string
		force bool
	)
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup's state in place, on SQLite or PostgreSQL",
		Long: "Restore an archive into the config's database and data_dir, wholly or not at all.\n" +
			"Stop the server, and every replica, first.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := archivePath(args, input, "--input")
			if err != nil {
				return err
			}
			if path == "" {
				return errors.New("name the archive: landbot restore FILE")
			}
			cfg, err := file.load()
			if err != nil {
				return err
			}
			restored, err := backup.Restore(cmd.Context(), path, stateOf(cfg), force)
			if err != nil {
				return withoutConfigSecrets(cfg, err)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Restored the backup of %s: %s.\n", restored.Created.Format(time.RFC3339), restored.Manifest)
			for _, aside := range restored.SetAside {
				fmt.Fprintf(cmd.OutOrStdout(), "Kept the file that it replaced as %s.\n", aside)
			}
			return nil
		},
	}
	cmd.Flags().StringVarP(&input, "input", "i", "", "read from `FILE`")
	cmd.Flags().BoolVar(&force, "force", false, "replace the state that is there")
	return cmd
}
