// Package trust works out, from the config and the flags, which keys a command trusts and which
// refs they protect.
package trust

import (
	"fmt"
	"slices"

	"golang.org/x/crypto/ssh"

	"landbot/internal/cli/configfile"
	"landbot/internal/cli/reponame"
	"landbot/internal/config"
	"landbot/internal/record"
	"landbot/internal/record/hook"
	"landbot/internal/record/keys"
)

// Flags stand in for the config in hook install, verify and log.
type Flags struct {
	KeyFiles, OverrideKeyFiles, Branches, Tags []string

	keys, overrideKeys []ssh.PublicKey // in those files
}

// ReadKeys reads the files that it has not read yet. One may be a pipe, which gives its keys only once.
func (f *Flags) ReadKeys() (err error) {
	if f.keys == nil {
		f.keys, err = publicKeysIn(f.KeyFiles)
	}
	if err == nil && f.overrideKeys == nil {
		f.overrideKeys, err = publicKeysIn(f.OverrideKeyFiles)
	}
	return err
}

// Config is nil when there is none to read. With --key, only a config that was asked for counts.
func (f Flags) Config(file *configfile.File) (*config.Config, error) {
	if !file.Present() || len(f.KeyFiles) > 0 && file.Named() == "" {
		return nil, nil
	}
	return file.Load()
}

// Settings gathers every entry of cfg, which may be nil, that matches the repository. A flag
// replaces what the config says. signingKey is the config's own key, if there is one.
func (f Flags) Settings(cfg *config.Config, repo string, signingKey func(*config.Config) ([]ssh.PublicKey, error)) (hook.Settings, error) {
	s := hook.Settings{Repo: repo}
	for _, entry := range reponame.Entries(cfg, repo) {
		s.Branches, s.Tags = WithNames(s.Branches, entry.Branches), WithNames(s.Tags, entry.ProtectedTags)
		s.OverrideKeys = WithKeys(s.OverrideKeys, entry.OverrideKeys)
	}
	if cfg != nil && len(s.Branches) == 0 && len(f.KeyFiles) == 0 {
		return s, fmt.Errorf("%s has no entry for %q; name the repository with --repo OWNER/NAME", cfg.Path, repo)
	}
	if len(f.Branches) > 0 {
		s.Branches = f.Branches
	}
	if len(f.Tags) > 0 {
		s.Tags = f.Tags
	}
	if err := f.ReadKeys(); err != nil {
		return s, err
	}
	if len(f.overrideKeys) > 0 {
		s.OverrideKeys = f.overrideKeys
	}
	if len(f.keys) > 0 || cfg == nil {
		s.Keys = f.keys
		return s, nil
	}
	own, err := signingKey(cfg)
	s.Keys = WithKeys(own, cfg.TrustedKeys)
	return s, err
}

func publicKeysIn(files []string) ([]ssh.PublicKey, error) {
	var all []ssh.PublicKey
	for _, file := range files {
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(file)); err == nil {
			all = WithKeys(all, []ssh.PublicKey{key}) // the key itself, in place of its file
			continue
		}
		found, err := keys.Public(file)
		if err != nil {
			return nil, err
		}
		all = WithKeys(all, found)
	}
	return all, nil
}

// WithKeys appends the keys that are not there yet.
func WithKeys(have, more []ssh.PublicKey) []ssh.PublicKey {
	for _, key := range more {
		if !record.HasKey(have, key) {
			have = append(have, key)
		}
	}
	return have
}

// WithNames appends the names that are not there yet.
func WithNames(have, more []string) []string {
	for _, name := range more {
		if !slices.Contains(have, name) {
			have = append(have, name)
		}
	}
	return have
}
