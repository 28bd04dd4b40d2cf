package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"landbot/internal/config"
)

// setupOptions are the flags that setup has for every kind of forge.
type setupOptions struct {
	url       string // where forges reach landbot; see webhookAddress
	tokenFile string
	forge     string // empty: all
}

func newSetupCommand(file *configFile) *cobra.Command {
	var options setupOptions
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Prepare the forge for landbot",
		Long: `Prepare the forge for landbot. It changes only what is wrong, so it is safe to run again.

On Gitea it gives each configured repository a webhook and allows manual merges.
That takes an admin's token, from $LANDBOT_SETUP_TOKEN or --token-file, unless
landbot's own account is an admin of the repositories.

On GitHub, --github registers an App in the browser. Once the App is in the config,
setup prints its rulesets, or applies them with an admin's token.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runSetup(cmd, file, options) },
	}
	cmd.Flags().StringVar(&options.url, "url", "", "`URL` at which the forge reaches landbot (default public_url, or http://<listen>)")
	cmd.Flags().StringVar(&options.tokenFile, "token-file", "", "`FILE` that holds an admin's token (default $LANDBOT_SETUP_TOKEN)")
	cmd.Flags().StringVar(&options.forge, "forge", "", "prepare only the forge of this `NAME`")
	addGitHubSetupFlags(cmd)
	return cmd
}

func runSetup(cmd *cobra.Command, file *configFile, options setupOptions) error {
	if registersApp(cmd) {
		return setupGitHub(cmd, file, options)
	}
	cfg, err := file.load()
	if err != nil {
		return err
	}
	if options.forge != "" {
		chosen, known := cfg.Forges[options.forge]
		if !known {
			return fmt.Errorf("the config has no forge named %q", options.forge)
		}
		cfg.Forges = map[string]config.Forge{options.forge: chosen}
	}
	if len(cfg.Forges) == 0 {
		return errors.New("the config has no forges, so there is nothing to set up")
	}
	return errors.Join(setupGitea(cmd, cfg, options), setupGitHub(cmd, file, options))
}

// adminToken is the token that setup was lent, or "". It is never stored.
func (o setupOptions) adminToken() (config.Secret, error) {
	if o.tokenFile == "" {
		return config.Secret(strings.TrimSpace(os.Getenv("LANDBOT_SETUP_TOKEN"))), nil
	}
	data, err := os.ReadFile(o.tokenFile)
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.TrimPrefix(string(data), "\ufeff"))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold one token and nothing else", o.tokenFile)
	}
	return config.Secret(words[0]), nil
}

// webhookAddress is where the named forge delivers: below base, else public_url, else listen.
func webhookAddress(cfg *config.Config, base, forgeName string) (string, error) {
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
