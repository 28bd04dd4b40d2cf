package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"landbot/internal/config"
)

// configFile is the --config flag that every command takes.
type configFile struct{ flag string }

func (f *configFile) register(root *cobra.Command) {
	root.PersistentFlags().StringVar(&f.flag, "config", "", "config `FILE` (default $LANDBOT_CONFIG, or landbot.yaml)")
}

func (f *configFile) named() string { return cmp.Or(f.flag, os.Getenv("LANDBOT_CONFIG")) }

func (f *configFile) path() string { return cmp.Or(f.named(), "landbot.yaml") }

func (f *configFile) load() (*config.Config, error) { return config.Load(f.path()) }

// present reports whether there is a config to load: one was named, or the default exists.
func (f *configFile) present() bool {
	_, err := os.Stat(f.path())
	return f.named() != "" || !errors.Is(err, fs.ErrNotExist)
}
