package doctor

import (
	"context"
	"fmt"

	"landbot/internal/cli/configfile"
	"landbot/internal/cli/reponame"
	"landbot/internal/cli/setup"
)

// Run loads the config and examines it. publicURL, if set, is where forges reach landbot.
func Run(ctx context.Context, file *configfile.File, options Options, publicURL string) ([]Result, error) {
	cfg, err := file.Load()
	if err != nil {
		return Unloadable(ctx, err), nil
	}
	if options.Repo != "" && len(reponame.Entries(cfg, options.Repo)) == 0 {
		return nil, fmt.Errorf("%s has no entry for %q; give --repo OWNER/NAME", cfg.Path, options.Repo)
	}
	options.WebhookURL = func(forge string) (string, error) { return setup.WebhookAddress(cfg, publicURL, forge) }
	return Examine(ctx, cfg, options), nil
}
