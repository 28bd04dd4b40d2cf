package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"landbot/internal/cli/reponame"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/internal/protocol/quote"
)

// setupGitea prepares every configured repository on a Gitea. One that fails does not stop the rest.
func setupGitea(ctx context.Context, out io.Writer, cfg *config.Config, options Options) error {
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(cfg.Forges)) {
		if server := cfg.Forges[name]; server.Kind.Product().API == config.GiteaAPI {
			failures = append(failures, setupGiteaServer(ctx, out, cfg, server, options))
		}
	}
	return errors.Join(failures...)
}

func setupGiteaServer(ctx context.Context, out io.Writer, cfg *config.Config, server config.Forge, options Options) error {
	address, err := WebhookAddress(cfg, options.URL, server.Name)
	if err != nil {
		return err
	}
	bot, err := gitea.New(server, nil)
	if err != nil {
		return err
	}
	repos, err := giteaRepos(ctx, cfg, server.Name, bot)
	failures := []error{err}
	// The lent token goes to a server only where landbot's own is not enough.
	admin := sync.OnceValues(func() (*gitea.Forge, error) { return giteaAdmin(cfg, server, options) })
	for _, repo := range repos {
		plan := Plan(entriesOn(cfg, server.Name), repo, address)
		done, err := prepareGitea(ctx, bot, bot, repo, plan)
		if errors.Is(err, gitea.ErrNotAdmin) {
			var lent *gitea.Forge
			if lent, err = admin(); err == nil {
				done, err = prepareGitea(ctx, lent, bot, repo, plan)
			}
		}
		if errors.Is(err, forge.ErrNotFound) {
			err = fmt.Errorf("not found: check the name, and add landbot's account to it with write access (%w)", err)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", repo, err))
		}
		if err == nil || len(done.Changes) > 0 {
			_, err = fmt.Fprintf(out, "%s: %s\n", repo, cmp.Or(strings.Join(done.Changes, "; "), "already set up"))
			failures = append(failures, err)
		}
		for _, remark := range done.Remarks {
			fmt.Fprintf(out, "%s: note: %s\n", repo, quote.OneLine(remark))
		}
	}
	return errors.Join(failures...)
}

func prepareGitea(ctx context.Context, admin, bot *gitea.Forge, repo string, plan forge.Plan) (gitea.Report, error) {
	prepared, err := admin.Prepare(ctx, repo, plan.WebhookURL)
	if err != nil {
		return prepared, err
	}
	protected, err := admin.Protect(ctx, repo, plan, bot)
	return gitea.Report{Changes: append(prepared.Changes, protected.Changes...), Remarks: append(prepared.Remarks, protected.Remarks...)}, err
}

func entriesOn(cfg *config.Config, server string) []config.Repo {
	return slices.DeleteFunc(slices.Clone(cfg.Repos), func(entry config.Repo) bool { return entry.Forge != server })
}

func giteaAdmin(cfg *config.Config, server config.Forge, options Options) (*gitea.Forge, error) {
	token, err := options.adminToken()
	if err != nil {
		return nil, err
	}
	if token == "" {
		return nil, errors.New("landbot's token has no admin rights here, which only setup needs: " +
			"put a repository admin's token (scope write:repository) in $LANDBOT_SETUP_TOKEN, or name its file with --token-file")
	}
	if len(cfg.Forges) > 1 {
		return nil, errWhichForge
	}
	server.Token = token
	return gitea.New(server, nil)
}

// giteaRepos names the configured repositories on a server, with owner/* spelled out. Beside an
// error it returns those that it could name.
func giteaRepos(ctx context.Context, cfg *config.Config, server string, bot *gitea.Forge) ([]string, error) {
	names, unmatched := reponame.Expand(ctx, entriesOn(cfg, server), bot.Repositories)
	var failures []error
	for _, entry := range unmatched {
		why := cmp.Or(entry.Err, errors.New("matches no repository that landbot's account has been added to"))
		failures = append(failures, fmt.Errorf("%s: %w", entry.Pattern, why))
	}
	return names, errors.Join(failures...)
}
