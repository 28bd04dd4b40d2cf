package trust

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"

	"landbot/internal/cli/configfile"
	"landbot/internal/config"
	"landbot/internal/record/keys"
)

// OwnKey is the public key that signs this user's landings.
func OwnKey(file *configfile.File) (ssh.PublicKey, error) {
	cfg, err := keyConfig(file)
	if err != nil {
		return nil, err
	}
	public, err := EnsuredSigningKey(cfg)
	if err != nil {
		return nil, err
	}
	return public[0], nil
}

// keyConfig is the config or, with none, what stands for it if land has made its own key.
func keyConfig(file *configfile.File) (*config.Config, error) {
	if dir, err := UserKeyDir(); err == nil && !file.Present() {
		if _, err := os.Stat(keys.DefaultPath(dir)); err == nil {
			return &config.Config{DataDir: dir}, nil
		}
	}
	return file.Load()
}

// UserKeyDir holds the key that land signs with when there is no config.
func UserKeyDir() (string, error) {
	home, err := os.UserConfigDir()
	return filepath.Join(home, "landbot"), err
}

// EnsuredSigningKey is the public half of the signing key. It makes the default key on first use,
// and needs no ssh-agent for a configured one.
func EnsuredSigningKey(cfg *config.Config) ([]ssh.PublicKey, error) {
	if cfg.SigningKeyFile != "" {
		return keys.Public(cfg.SigningKeyFile)
	}
	signer, err := keys.Signing("", cfg.DataDir)
	if err != nil {
		return nil, err
	}
	return []ssh.PublicKey{signer.PublicKey()}, nil
}

// ExistingSigningKey is like EnsuredSigningKey, but an audit makes no key.
func ExistingSigningKey(cfg *config.Config) ([]ssh.PublicKey, error) {
	public, err := keys.Public(cmp.Or(cfg.SigningKeyFile, keys.DefaultPath(cfg.DataDir)))
	if cfg.SigningKeyFile == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return public, err
}
