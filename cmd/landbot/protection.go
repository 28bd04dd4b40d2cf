package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"landbot/internal/config"
	"landbot/internal/record"
	"landbot/internal/record/hook"
	"landbot/internal/record/keys"
)

// protectionFlags stand in for the config in hook install, verify and log.
type protectionFlags struct{ keyFiles, overrideKeyFiles, branches, tags []string }

func (f *protectionFlags) registerKeys(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.keyFiles, "key", nil, "trust the signing keys in `FILE` instead of the config's (repeatable)")
	cmd.Flags().StringArrayVar(&f.overrideKeyFiles, "override-key", nil, "trust the override keys in `FILE` instead of the config's (repeatable)")
}

// config is nil when there is none to read. With --key, only a config that was asked for counts.
func (f *protectionFlags) config(file *configFile) (*config.Config, error) {
	if !file.present() || len(f.keyFiles) > 0 && file.named() == "" {
		return nil, nil
	}
	return file.load()
}

// settings gathers every entry of cfg, which may be nil, that matches the repository. A flag
// replaces what the config says. signingKey is the config's own key, if there is one.
func (f *protectionFlags) settings(cfg *config.Config, repo string, signingKey func(*config.Config) ([]ssh.PublicKey, error)) (hook.Settings, error) {
	s := hook.Settings{Repo: repo}
	for _, entry := range entriesNaming(cfg, repo) {
		s.Branches, s.Tags = withNames(s.Branches, entry.Branches), withNames(s.Tags, entry.ProtectedTags)
		s.OverrideKeys = withKeys(s.OverrideKeys, entry.OverrideKeys)
	}
	if cfg != nil && len(s.Branches) == 0 && len(f.keyFiles) == 0 {
		return s, fmt.Errorf("%s has no entry for %q; name the repository with --repo OWNER/NAME", cfg.Path, repo)
	}
	if len(f.branches) > 0 {
		s.Branches = f.branches
	}
	if len(f.tags) > 0 {
		s.Tags = f.tags
	}
	var err error
	if len(f.overrideKeyFiles) > 0 {
		if s.OverrideKeys, err = publicKeysIn(f.overrideKeyFiles); err != nil {
			return s, err
		}
	}
	if len(f.keyFiles) > 0 || cfg == nil {
		s.Keys, err = publicKeysIn(f.keyFiles)
		return s, err
	}
	own, err := signingKey(cfg)
	s.Keys = withKeys(own, cfg.TrustedKeys)
	return s, err
}

func publicKeysIn(files []string) ([]ssh.PublicKey, error) {
	var all []ssh.PublicKey
	for _, file := range files {
		found, err := keys.Public(file)
		if err != nil {
			return nil, err
		}
		all = withKeys(all, found)
	}
	return all, nil
}

func withKeys(have, more []ssh.PublicKey) []ssh.PublicKey {
	for _, key := range more {
		if !record.HasKey(have, key) {
			have = append(have, key)
		}
	}
	return have
}

func withNames(have, more []string) []string {
	for _, name := range more {
		if !slices.Contains(have, name) {
			have = append(have, name)
		}
	}
	return have
}

func entriesNaming(cfg *config.Config, repo string) []config.Repo {
	if cfg == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(cfg.Repos), func(entry config.Repo) bool { return !entry.Governs(repo) })
}

// soleRepoName is the repository's name if the config, which may be nil, governs only one.
func soleRepoName(cfg *config.Config) string {
	if cfg == nil || len(cfg.Repos) == 0 {
		return ""
	}
	name := cfg.Repos[0].Name
	if strings.Contains(name, "*") || slices.ContainsFunc(cfg.Repos, func(entry config.Repo) bool { return !strings.EqualFold(entry.Name, name) }) {
		return ""
	}
	return name
}

// repoNameAt reads owner/name from the end of a URL or path, as forges lay them out.
func repoNameAt(location string) string {
	location = strings.TrimSuffix(strings.TrimRight(location, "/"), ".git")
	parts := strings.FieldsFunc(location, func(r rune) bool { return r == '/' || r == ':' })
	if len(parts) < 2 {
		return ""
	}
	return path.Join(parts[len(parts)-2:]...)
}

func checkRepoFlag(name string) error {
	owner, repo, _ := strings.Cut(name, "/")
	if owner == "" || repo == "" || strings.ContainsAny(name, "*: \t\r\n") {
		return fmt.Errorf("%q is not a repository's name; give --repo OWNER/NAME", name)
	}
	return nil
}
