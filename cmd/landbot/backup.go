package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"landbot/internal/cli/archive"
)

func backupCommand(file *configFile) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "backup [FILE]",
		Short: "Write a verified archive of the state",
		Long: "Write the database, and the signing key and admin token if landbot made them, to one archive.\n" +
			"The server may be running. Without FILE, or if it is a folder, the archive gets a dated name.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := archivePath(args, output, "--output")
			if err != nil {
				return err
			}
			return archive.Write(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), file, path)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`")
	return cmd
}

// archivePath is the file that was given as an argument or by a flag, or "".
func archivePath(args []string, path, flag string) (string, error) {
	if len(args) > 0 {
		if path != "" && path != args[0] {
			return "", fmt.Errorf("name the archive once: as an argument or with %s", flag)
		}
		path = args[0]
	}
	if path == "-" {
		return "", errors.New("the archive must be a file, not a pipe, since it is read more than once")
	}
	return path, nil
}
