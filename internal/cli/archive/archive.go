// Package archive is `landbot backup` and `landbot restore`, for the state that a config names.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"landbot/internal/cli/configfile"
	"landbot/internal/config"
	"landbot/internal/logging"
	"landbot/internal/store/backup"
)

// Write backs the state up, and prints where to. An empty path, or a folder, gets a dated name.
func Write(ctx context.Context, out, notes io.Writer, file *configfile.File, path string) error {
	cfg, err := file.Load()
	if err != nil {
		return err
	}
	now := time.Now()
	if info, err := os.Stat(path); path == "" || strings.HasSuffix(path, "/") || err == nil && info.IsDir() {
		path = filepath.Join(path, backup.DatedName(now))
	}
	manifest, err := backup.Write(ctx, stateOf(cfg), path, now)
	if err != nil {
		return withoutConfigSecrets(cfg, err)
	}
	fmt.Fprintln(out, path)
	fmt.Fprintf(notes, "Backed up and read back: %s.\n", manifest)
	if cfg.SigningKeyFile != "" {
		fmt.Fprintf(notes, "Keep a copy of %s too: the archive holds no signing_key_file.\n", cfg.SigningKeyFile)
	}
	return nil
}

// Restore puts an archive's state in place. With force it replaces the state that is there.
func Restore(ctx context.Context, out io.Writer, file *configfile.File, path string, force bool) error {
	cfg, err := file.Load()
	if err != nil {
		return err
	}
	restored, err := backup.Restore(ctx, path, stateOf(cfg), force)
	if err != nil {
		return withoutConfigSecrets(cfg, err)
	}
	fmt.Fprintf(out, "Restored the backup of %s: %s.\n", restored.Created.Format(time.RFC3339), restored.Manifest)
	for _, aside := range restored.SetAside {
		fmt.Fprintf(out, "Kept the file that it replaced as %s.\n", aside)
	}
	return nil
}

func stateOf(cfg *config.Config) backup.Location {
	return backup.Location{PostgresURL: string(cfg.Database), DataDir: cfg.DataDir}
}

func withoutConfigSecrets(cfg *config.Config, err error) error {
	var redactor logging.Redactor
	redactor.Hide(cfg.Secrets())
	return errors.New(redactor.Redact(err.Error()))
}
