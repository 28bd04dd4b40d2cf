package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"landbot/internal/config"
	"landbot/internal/record/keys"
)

func keyCommand(file *configFile) *cobra.Command {
	return &cobra.Command{
		Use:   "key",
		Short: "Print the public key that signs landings",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := keyConfig(file)
			if err != nil {
				return err
			}
			public, err := ensuredSigningKey(cfg)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(ssh.MarshalAuthorizedKey(public[0]))
			return err
		},
	}
}

// keyConfig is the config or, with none, what stands for it if land has made its own key.
func keyConfig(file *configFile) (*config.Config, error) {
	if dir, err := userKeyDir(); err == nil && !file.present() {
		if _, err := os.Stat(keys.DefaultPath(dir)); err == nil {
			return &config.Config{DataDir: dir}, nil
		}
	}
	return file.load()
}

// userKeyDir holds the key that land signs with when there is no config.
func userKeyDir() (string, error) {
	home, err := os.UserConfigDir()
	return filepath.Join(home, "landbot"), err
}

// ensuredSigningKey is the public half of the signing key. It makes the default key on first use,
// and needs no ssh-agent for a configured one.
func ensuredSigningKey(cfg *config.Config) ([]ssh.PublicKey, error) {
	if cfg.SigningKeyFile != "" {
		return keys.Public(cfg.SigningKeyFile)
	}
	signer, err := keys.Signing("", cfg.DataDir)
	if err != nil {
		return nil, err
	}
	return []ssh.PublicKey{signer.PublicKey()}, nil
}
