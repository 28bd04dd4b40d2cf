// Package configfile finds the config that a command works with.
package configfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"landbot/internal/config"
)

// File is the config that a command was pointed at.
type File struct {
	Flag string // --config
}

// Named is the path that the user gave, by flag or in the environment, or "".
func (f *File) Named() string { return cmp.Or(f.Flag, os.Getenv("LANDBOT_CONFIG")) }

// Path is the named path, or else the default.
func (f *File) Path() string { return cmp.Or(f.Named(), "landbot.yaml") }

// Load reads and validates the config.
func (f *File) Load() (*config.Config, error) { return config.Load(f.Path()) }

// Present reports whether there is a config to load: one was named, or the default exists.
func (f *File) Present() bool {
	_, err := os.Stat(f.Path())
	return f.Named() != "" || !errors.Is(err, fs.ErrNotExist)
}
