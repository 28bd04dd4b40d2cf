// Package reponame works out which repositories a command means, from a config, a URL or a path.
package reponame

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"landbot/internal/cli/configfile"
	"landbot/internal/config"
)

// Entries lists the entries of the config, which may be nil, that govern a repository.
func Entries(cfg *config.Config, repo string) []config.Repo {
	if cfg == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(cfg.Repos), func(entry config.Repo) bool { return !entry.Governs(repo) })
}

// Sole is the repository's name if the config, which may be nil, governs only one.
func Sole(cfg *config.Config) string {
	if cfg == nil || len(cfg.Repos) == 0 {
		return ""
	}
	name := cfg.Repos[0].Name
	if strings.Contains(name, "*") || slices.ContainsFunc(cfg.Repos, func(entry config.Repo) bool { return !strings.EqualFold(entry.Name, name) }) {
		return ""
	}
	return name
}

// At reads owner/name from the end of a URL or path, as forges lay them out.
func At(location string) string {
	location = strings.TrimSuffix(strings.TrimRight(location, "/"), ".git")
	parts := strings.FieldsFunc(location, func(r rune) bool { return r == '/' || r == ':' })
	if len(parts) < 2 {
		return ""
	}
	return path.Join(parts[len(parts)-2:]...)
}

// Check refuses what is not owner/name.
func Check(name string) error {
	owner, repo, _ := strings.Cut(name, "/")
	if owner == "" || repo == "" || strings.ContainsAny(name, "*: \t\r\n") {
		return fmt.Errorf("%q is not a repository's name; give --repo OWNER/NAME", name)
	}
	return nil
}

// Configured lists the repositories that the config names in full, if it loads.
func Configured(file *configfile.File) (names []string) {
	if cfg, err := file.Load(); err == nil {
		for _, entry := range cfg.Repos {
			if !strings.Contains(entry.Name, "*") && !slices.Contains(names, entry.Name) {
				names = append(names, entry.Name)
			}
		}
	}
	return names
}
