// Package operations gives orders to a running landbot through its admin port, and prints the answers.
package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"landbot/internal/cli/configfile"
	"landbot/internal/cli/reponame"
	"landbot/internal/config"
	"landbot/internal/server/admin"
	"landbot/internal/server/status"
)

// Server is how to reach a running landbot.
type Server struct {
	File     *configfile.File
	URL      string // of the admin port; empty: from the environment, else the config
	tokenErr error  // why the server's own token could not be read
	byConfig bool   // the server was not named by its URL
}

func (s *Server) client() (admin.Client, error) {
	client := admin.Client{
		URL: cmp.Or(s.URL, os.Getenv("LANDBOT_ADMIN_URL")), Token: config.Secret(strings.TrimSpace(os.Getenv("LANDBOT_ADMIN_TOKEN"))),
	}
	if client.URL != "" {
		if parsed, err := url.Parse(client.URL); err != nil || parsed.Host == "" || parsed.User != nil || !strings.HasPrefix(parsed.Scheme, "http") {
			return client, errors.New("the admin port's URL must be like http://127.0.0.1:8081, without credentials")
		}
		return client, nil
	}
	cfg, err := config.LoadAdminPort(s.File.Path())
	if err != nil {
		return client, fmt.Errorf("%w\nWithout a config, name the server with --admin-url", err)
	}
	s.byConfig, client.URL = true, admin.URLOf(cfg.AdminListen)
	if client.Token == "" {
		client.Token, s.tokenErr = admin.Token(cfg) // a read on loopback may need none
	}
	return client, nil
}

// Call hands use a client, and says what to do if the server cannot be reached or refuses the token.
func (s *Server) Call(use func(admin.Client) error) error {
	client, err := s.client()
	if err != nil {
		return err
	}
	err = use(client)
	refused, _ := errors.AsType[*admin.Error](err)
	switch {
	case errors.Is(err, admin.ErrNoServer):
		return fmt.Errorf("%w: start `landbot serve`, or check admin_listen", err)
	case refused == nil || refused.Status != http.StatusUnauthorized:
		return err
	case s.tokenErr != nil:
		return fmt.Errorf("this needs the admin token (%w): run it as landbot's user, or set $LANDBOT_ADMIN_TOKEN", s.tokenErr)
	}
	return errors.New("the admin token is missing or wrong: set $LANDBOT_ADMIN_TOKEN to the server's; a changed admin_token counts once the server has had SIGHUP")
}

// Repos lists the server's repositories, or else those that the config names.
func (s *Server) Repos(ctx context.Context) (names []string) {
	if client, err := s.client(); err == nil {
		found, _ := client.Status(ctx, status.Query{PerPage: 1})
		for _, repo := range found.Repos {
			names = append(names, repo.Name)
		}
	}
	if len(names) == 0 {
		names = reponame.Configured(s.File)
	}
	return names
}
