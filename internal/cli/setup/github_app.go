package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"landbot/internal/cli/configfile"
	"landbot/internal/config"
	"landbot/internal/forge/github"
)

// registerApp makes a GitHub App in the browser, and prints the config that uses it.
func registerApp(ctx context.Context, out io.Writer, file *configfile.File, options Options) error {
	if options.BreakGlassGiven || options.TokenFile != "" {
		return errors.New("--break-glass and --token-file are for the rulesets: register and install the App first, then run setup without --github")
	}
	name, public := cmp.Or(options.Forge, "github"), options.URL
	// A config that awaits this very App does not load yet, and that is no fault here.
	if cfg, err := file.Load(); err == nil {
		if _, taken := cfg.Forges[name]; taken {
			return fmt.Errorf("the config has a forge named %s already: run setup without --github to prepare it, or name a new one with --forge", name)
		}
		public = cmp.Or(public, cfg.PublicURL)
	}
	if public == "" {
		return errors.New("say with --url where GitHub reaches landbot, such as https://landbot.example.com")
	}
	address, err := WebhookAddress(&config.Config{}, public, name)
	if err != nil {
		return err
	}
	folder, key, secret := filepath.Dir(file.Path()), name+"-app.pem", name+"-webhook-secret"
	request := github.NewApp{
		URL: strings.TrimRight(options.GitHubURL, "/"), Org: options.Org, WebhookURL: address,
		KeyFile: filepath.Join(folder, key), SecretFile: filepath.Join(folder, secret),
	}
	app, err := github.Register(ctx, request, func(page string) {
		fmt.Fprintf(out, "Open this page in a browser that is signed in to GitHub (from another machine, forward its port with ssh -L):\n\n  %s\n\n", page)
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, `Registered %s. Its key and webhook secret are in %s and %s.

1. Put this in %s:

forges:
  %s:
    kind: github
    url: %s
    app_id: %d
    private_key_file: %s
    webhook_secret_file: %s

2. Install the App: %s
3. Run landbot setup again, without --github, for the rulesets.
`, app.Slug, request.KeyFile, request.SecretFile, file.Path(), name, request.URL, app.ID, key, secret, app.InstallURL)
	return nil
}
