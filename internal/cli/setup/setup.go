// Package setup is `landbot setup`: it prepares a forge for landbot, and changes only what is wrong.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"

	"landbot/internal/cli/configfile"
	"landbot/internal/config"
)

// Options are the flags of setup.
type Options struct {
	URL       string // where forges reach landbot; see WebhookAddress
	TokenFile string
	Forge     string // empty: all

	RegisterApp     bool // the one job that needs no config
	GitHubURL, Org  string
	BreakGlass      string // ORG/TEAM
	BreakGlassGiven bool   // even if empty
}

// Run registers a GitHub App, or else prepares every configured forge.
func Run(ctx context.Context, out io.Writer, file *configfile.File, options Options) error {
	if options.RegisterApp {
		return registerApp(ctx, out, file, options)
	}
	cfg, err := file.Load()
	if err != nil {
		return err
	}
	if options.Forge != "" {
		chosen, known := cfg.Forges[options.Forge]
		if !known {
			return fmt.Errorf("the config has no forge named %q", options.Forge)
		}
		cfg.Forges = map[string]config.Forge{options.Forge: chosen}
	}
	if len(cfg.Forges) == 0 {
		return errors.New("the config has no forges, so there is nothing to set up")
	}
	return errors.Join(setupGitea(ctx, out, cfg, options), setupGitHub(ctx, out, cfg, options))
}

// errWhichForge keeps one forge's token from going to another.
var errWhichForge = errors.New("the config has several forges: say with --forge which one the admin's token is for")

// adminToken is the token that setup was lent, or "". It is never stored.
func (o Options) adminToken() (config.Secret, error) {
	if o.TokenFile == "" {
		return config.Secret(strings.TrimSpace(os.Getenv("LANDBOT_SETUP_TOKEN"))), nil
	}
	data, err := os.ReadFile(o.TokenFile)
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.TrimPrefix(string(data), "\ufeff"))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold one token and nothing else", o.TokenFile)
	}
	return config.Secret(words[0]), nil
}

// WebhookAddress is where the named forge delivers: below base, else public_url, else listen.
func WebhookAddress(cfg *config.Config, base, forgeName string) (string, error) {
	listen := cfg.Listen
	if host, port, err := net.SplitHostPort(listen); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		listen = net.JoinHostPort("127.0.0.1", port)
	}
	route := "/webhooks/" + forgeName
	base = strings.TrimSuffix(strings.TrimRight(cmp.Or(base, cfg.PublicURL, "http://"+listen), "/"), route)
	parsed, err := url.Parse(base)
	if err != nil || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(base, "?#") || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", errors.New("landbot's address must be like https://landbot.example.com, without credentials or a query")
	}
	return base + route, nil
}
