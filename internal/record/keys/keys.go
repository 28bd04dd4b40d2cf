// Package keys finds the SSH keys that landbot signs with: in a file, or in ssh-agent.
package keys

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
)

// Load returns a signer for a key file. For a public key, or a private key under a passphrase, it
// finds the key in ssh-agent.
func Load(path string) (ssh.Signer, error) {
	signer, public, err := read(path)
	if err != nil || signer != nil {
		return signer, err
	}
	signer, err = fromAgent(public[0])
	if err != nil {
		return nil, fmt.Errorf("%s is a public key or needs a passphrase, and %w; load the private key with ssh-add", path, err)
	}
	return signer, nil
}

// Public returns the public keys in a file: one on each line, or the one of a private key.
func Public(path string) ([]ssh.PublicKey, error) {
	_, public, err := read(path)
	return public, err
}

// read returns at least one public key, and the signer if the file gives it away.
func read(path string) (ssh.Signer, []ssh.PublicKey, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, fmt.Errorf("read the key: %w", err)
	}
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	var public []ssh.PublicKey
	for key, _, _, rest, err := ssh.ParseAuthorizedKey(content); err == nil; key, _, _, rest, err = ssh.ParseAuthorizedKey(rest) {
		public = append(public, key)
	}
	if len(public) > 0 {
		return nil, public, nil
	}
	signer, err := ssh.ParsePrivateKey(content)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return nil, []ssh.PublicKey{locked.PublicKey}, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s is not a usable OpenSSH key (%w); name the key's .pub file, or make a key with ssh-keygen -t ed25519", path, err)
	}
	return signer, []ssh.PublicKey{signer.PublicKey()}, nil
}

// DefaultPath is where the signing key is kept when the config names none.
func DefaultPath(dataDir string) string { return filepath.Join(dataDir, "signing_key") }

// Signing returns the key that signs landings: the configured file, which must exist, or else
// the default one, made on first use.
func Signing(signingKeyFile, dataDir string) (ssh.Signer, error) {
	if signingKeyFile != "" {
		return Load(signingKeyFile)
	}
	path := DefaultPath(dataDir)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("make the signing key: %w", err)
		}
	}
	return Load(path)
}

// create links a finished file into place, so of several processes one wins and all use its key.
func create(path string) error {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(private, "landbot")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".signing_key-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(pem.Encode(draft, block), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
