package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"landbot/internal/config"
	"landbot/internal/logging"
	"landbot/internal/store/backup"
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
			cfg, err := file.load()
			if err != nil {
				return err
			}
			now := time.Now()
			if info, err := os.Stat(path); path == "" || strings.HasSuffix(path, "/") || err == nil && info.IsDir() {
				path = filepath.Join(path, backup.DatedName(now))
			}
			manifest, err := backup.Write(cmd.Context(), stateOf(cfg), path, now)
			if err != nil {
				return withoutConfigSecrets(cfg, err)
			}
			fmt.Fprintln(cmd.OutOrStdout(), path)
			fmt.Fprintf(cmd.ErrOrStderr(), "Backed up and read back: %s.\n", manifest)
			if cfg.SigningKeyFile != "" {
				fmt.Fprintf(cmd.ErrOrStderr(), "Keep a copy of %s too: the archive holds no signing_key_file.\n", cfg.SigningKeyFile)
			}
			return nil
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

func stateOf(cfg *config.Config) backup.Location {
	return backup.Location{PostgresURL: string(cfg.Database), DataDir: cfg.DataDir}
}

func withoutConfigSecrets(cfg *config.Config, err error) error {
	var redactor logging.Redactor
	redactor.Hide(cfg.Secrets())
	return errors.New(redactor.Redact(err.Error()))
}
