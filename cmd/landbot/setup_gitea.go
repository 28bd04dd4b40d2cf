package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
)

// setupGitea prepares every configured repository on a Gitea. One that fails does not stop the rest.
func setupGitea(cmd *cobra.Command, cfg *config.Config, options setupOptions) error {
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(cfg.Forges)) {
		if server := cfg.Forges[name]; server.Kind == config.Gitea {
			failures = append(failures, setupGiteaServer(cmd, cfg, server, options))
		}
	}
	return errors.Join(failures...)
}

func setupGiteaServer(cmd *cobra.Command, cfg *config.Config, server config.Forge, options setupOptions) error {
	address, err := webhookAddress(cfg, options.url, server.Name)
	if err != nil {
		return err
	}
	bot, err := gitea.New(server, nil)
	if err != nil {
		return err
	}
	repos, err := giteaRepos(cmd.Context(), cfg, server.Name, bot)
	failures := []error{err}
	// The lent token goes to a server only where landbot's own is not enough.
	admin := sync.OnceValues(func() (*gitea.Forge, error) { return giteaAdmin(cfg, server, options) })
	for _, repo := range repos {
		changes, err := bot.Prepare(cmd.Context(), repo, address)
		if errors.Is(err, gitea.ErrNotAdmin) {
			var lent *gitea.Forge
			if lent, err = admin(); err == nil {
				changes, err = lent.Prepare(cmd.Context(), repo, address)
			}
		}
		if errors.Is(err, forge.ErrNotFound) {
			err = fmt.Errorf("not found: check the name, and add landbot's account to it with write access (%w)", err)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", repo, err))
		}
		if err == nil || len(changes) > 0 {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", repo, cmp.Or(strings.Join(changes, "; "), "already set up"))
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func giteaAdmin(cfg *config.Config, server config.Forge, options setupOptions) (*gitea.Forge, error) {
	token, err := options.adminToken()
	if err != nil {
		return nil, err
	}
	if token == "" {
		return nil, errors.New("landbot's token has no admin rights here, which only setup needs: " +
			"put a repository admin's token (scope write:repository) in $LANDBOT_SETUP_TOKEN, or name its file with --token-file")
	}
	if len(cfg.Forges) > 1 {
		return nil, errors.New("the config has several forges: say with --forge which one the admin's token is for")
	}
	server.Token = token
	return gitea.New(server, nil)
}

// giteaRepos names the configured repositories on a server, with owner/* spelled out. Beside an
// error it returns those that it could name.
func giteaRepos(ctx context.Context, cfg *config.Config, server string, bot *gitea.Forge) ([]string, error) {
	reachable := sync.OnceValues(func() ([]forge.Repository, error) { return bot.Repositories(ctx) })
	var names []string
	var failures []error
	for _, entry := range cfg.Repos {
		if entry.Forge != server {
			continue
		}
		if !strings.HasSuffix(entry.Name, "*") {
			names = append(names, entry.Name)
			continue
		}
		all, err := reachable()
		before := len(names)
		for _, repo := range all {
			if entry.Governs(repo.Name) {
				names = append(names, repo.Name)
			}
		}
		if len(names) == before {
			failures = append(failures, fmt.Errorf("%s: %w", entry.Name,
				cmp.Or(err, errors.New("matches no repository that landbot's account has been added to"))))
		}
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return slices.CompactFunc(names, strings.EqualFold), errors.Join(failures...)
}
