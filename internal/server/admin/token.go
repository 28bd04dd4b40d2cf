package admin

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"landbot/internal/config"
)

// TokenPath is where the token is kept when the config gives none.
func TokenPath(dataDir string) string { return filepath.Join(dataDir, "admin_token") }

// Token is the config's admin token, or else the one that the server made.
func Token(cfg *config.Config) (config.Secret, error) {
	if cfg.AdminToken != "" {
		return cfg.AdminToken, nil
	}
	return ReadToken(TokenPath(cfg.DataDir))
}

// ReadToken reads a file that holds one token.
func ReadToken(path string) (config.Secret, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.TrimPrefix(string(data), "\ufeff"))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold one token and nothing else", path)
	}
	return config.Secret(words[0]), nil
}

// EnsureToken is Token, but makes the file if it is missing.
func EnsureToken(cfg *config.Config) (config.Secret, error) {
	token, err := Token(cfg)
	if !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	if err := createToken(TokenPath(cfg.DataDir)); err != nil {
		return "", fmt.Errorf("make the admin token: %w", err)
	}
	return Token(cfg)
}

// createToken links a finished file into place, so that a crash leaves no empty one.
func createToken(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".admin_token-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = fmt.Fprintln(draft, rand.Text())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
