package main

import (
	"errors"

	"github.com/spf13/cobra"

	"landbot/internal/cli/archive"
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
			return archive.Restore(cmd.Context(), cmd.OutOrStdout(), file, path, force)
		},
	}
	cmd.Flags().StringVarP(&input, "input", "i", "", "read from `FILE`")
	cmd.Flags().BoolVar(&force, "force", false, "replace the state that is there")
	return cmd
}
