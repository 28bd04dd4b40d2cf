package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"landbot/internal/config"
	"landbot/internal/server/admin"
	"landbot/internal/server/status"
)

// operator is what the commands that operate a running landbot share: where it is, and --repo.
type operator struct {
	file      *configFile
	url, repo string
	tokenErr  error // why the server's own token could not be read
}

func (o *operator) register(cmd *cobra.Command, repoUsage string) {
	cmd.Flags().StringVar(&o.url, "admin-url", "", "`URL` of the admin port, instead of the config's (default $LANDBOT_ADMIN_URL; token: $LANDBOT_ADMIN_TOKEN)")
	cmd.Flags().StringVar(&o.repo, "repo", "", repoUsage)
	_ = cmd.RegisterFlagCompletionFunc("repo", o.completeRepo) // the flag exists
	cmd.ValidArgsFunction = cobra.NoFileCompletions
}

func (o *operator) client() (admin.Client, error) {
	client := admin.Client{
		URL: cmp.Or(o.url, os.Getenv("LANDBOT_ADMIN_URL")), Token: config.Secret(strings.TrimSpace(os.Getenv("LANDBOT_ADMIN_TOKEN"))),
	}
	if client.URL != "" {
		if parsed, err := url.Parse(client.URL); err != nil || parsed.Host == "" || parsed.User != nil || !strings.HasPrefix(parsed.Scheme, "http") {
			return client, errors.New("the admin port's URL must be like http://127.0.0.1:8081, without credentials")
		}
		return client, nil
	}
	cfg, err := o.file.load()
	if err != nil {
		return client, fmt.Errorf("%w\nWithout a config, name the server with --admin-url", err)
	}
	client.URL = admin.URLOf(cfg.AdminListen)
	if client.Token == "" {
		client.Token, o.tokenErr = admin.Token(cfg) // a read on loopback needs none
	}
	return client, nil
}

// run makes a RunE that calls the server, and says what to do if that fails.
func (o *operator) run(use func(cmd *cobra.Command, args []string, client admin.Client) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		// An unset variable in a script must not come to mean every repository.
		if cmd.Flags().Changed("repo") && o.repo == "" {
			return errors.New("--repo is empty")
		}
		client, err := o.client()
		if err != nil {
			return err
		}
		err = use(cmd, args, client)
		refused, _ := errors.AsType[*admin.Error](err)
		switch {
		case errors.Is(err, admin.ErrNoServer):
			return fmt.Errorf("%w: start `landbot serve`, or check admin_listen", err)
		case refused == nil || refused.Status != http.StatusUnauthorized:
			return err
		case o.tokenErr != nil:
			return fmt.Errorf("this needs the admin token (%w): run it as landbot's user, or set $LANDBOT_ADMIN_TOKEN", o.tokenErr)
		}
		return errors.New("the admin token is missing or wrong: set $LANDBOT_ADMIN_TOKEN to the server's; a changed admin_token counts once the server has had SIGHUP")
	}
}

// repoOf is the repository that the argument or --repo names, if either does.
func (o *operator) repoOf(args []string) (string, error) {
	switch {
	case len(args) == 0:
		return o.repo, nil
	case args[0] == "":
		return "", errors.New("the repository's name is empty")
	case o.repo != "" && !strings.EqualFold(o.repo, args[0]):
		return "", errors.New("name the repository as an argument or with --repo, not both")
	}
	return args[0], nil
}

// completeRepo offers the server's repositories, or else those that the config names.
func (o *operator) completeRepo(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if client, err := o.client(); err == nil {
		found, _ := client.Status(cmd.Context(), status.Query{PerPage: 1})
		for _, repo := range found.Repos {
			names = append(names, repo.Name)
		}
	}
	if len(names) == 0 {
		names = configuredRepos(o.file)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func configuredRepos(file *configFile) (names []string) {
	if cfg, err := file.load(); err == nil {
		for _, entry := range cfg.Repos {
			if !strings.Contains(entry.Name, "*") {
				names = withNames(names, []string{entry.Name})
			}
		}
	}
	return names
}

func completeFrom[T ~string](cmd *cobra.Command, flag string, choices []T) {
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}
