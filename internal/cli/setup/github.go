package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/github"
)

// setupGitHub sees to the rulesets of every configured App.
func setupGitHub(ctx context.Context, out io.Writer, cfg *config.Config, options Options) error {
	var outcomes []error
	for _, name := range slices.Sorted(maps.Keys(cfg.Forges)) {
		if server := cfg.Forges[name]; server.Kind.Product().API == config.GitHubAPI {
			outcomes = append(outcomes, setupRulesets(ctx, out, cfg, server, options))
		}
	}
	if len(outcomes) == 0 && options.BreakGlassGiven {
		return errors.New("--break-glass is for a forge of kind github")
	}
	return errors.Join(outcomes...)
}

func setupRulesets(ctx context.Context, out io.Writer, cfg *config.Config, server config.Forge, options Options) error {
	token, err := options.adminToken()
	if err != nil {
		return err
	}
	if token != "" && len(cfg.Forges) > 1 {
		return errWhichForge
	}
	app, err := github.New(server, nil)
	if err != nil {
		return err
	}
	var breakGlass int64
	if team := options.BreakGlass; team != "" {
		if breakGlass, err = app.TeamID(ctx, team); err != nil {
			return fmt.Errorf("--break-glass takes ORG/TEAM: %w", err)
		}
	}
	installed, err := app.Repositories(ctx)
	if err != nil {
		return err
	}
	failures := uninstalledEntries(cfg, server.Name, installed)
	admin := app.Admin(string(token))
	alike := map[string][]string{} // repositories, by their rulesets as JSON
	for _, repo := range installed {
		branches := enforcedBranches(cfg, server.Name, repo.Name)
		if len(branches) == 0 {
			continue
		}
		if rulesets := app.Rulesets(branches, breakGlass); token != "" {
			failures = append(failures, applyRulesets(ctx, out, admin, repo.Name, rulesets))
		} else {
			text := rulesetsJSON(rulesets)
			alike[text] = append(alike[text], repo.Name)
		}
	}
	for _, text := range slices.Sorted(maps.Keys(alike)) {
		fmt.Fprintf(out, "Rulesets for %s:\n\n%s", strings.Join(alike[text], ", "), text)
	}
	if len(alike) > 0 {
		fmt.Fprintln(out, "Nothing was changed. Import each under Settings > Rules > Rulesets, or apply them with an admin's token in $LANDBOT_SETUP_TOKEN.")
	}
	return errors.Join(failures...)
}

func uninstalledEntries(cfg *config.Config, server string, installed []forge.Repository) []error {
	var failures []error
	for _, entry := range cfg.Repos {
		if entry.Forge == server && !slices.ContainsFunc(installed, func(repo forge.Repository) bool { return entry.Governs(repo.Name) }) {
			failures = append(failures, fmt.Errorf("%s: check the name, and install the App on it", entry.Name))
		}
	}
	return failures
}

// enforcedBranches leaves out those that landbot only observes: nobody could move them.
func enforcedBranches(cfg *config.Config, server, repo string) []string {
	var branches []string
	for _, entry := range cfg.Repos {
		if entry.Forge != server || entry.Observe || !entry.Governs(repo) {
			continue
		}
		for _, branch := range entry.Branches {
			if first := cfg.Find(repo, branch); (first == nil || !first.Observe) && !slices.Contains(branches, branch) {
				branches = append(branches, branch)
			}
		}
	}
	return branches
}

func rulesetsJSON(rulesets []github.Ruleset) string {
	var text strings.Builder
	for _, ruleset := range rulesets {
		encoded, _ := json.MarshalIndent(ruleset, "", "  ") // strings and numbers cannot fail
		fmt.Fprintf(&text, "%s\n\n", encoded)
	}
	return text.String()
}

func applyRulesets(ctx context.Context, out io.Writer, admin github.Admin, repo string, rulesets []github.Ruleset) error {
	for _, ruleset := range rulesets {
		changed, err := admin.Apply(ctx, repo, ruleset)
		if err != nil {
			return fmt.Errorf("%s: set a ruleset, which takes a token with Administration (write): %w", repo, err)
		}
		outcome := "already has"
		if changed {
			outcome = "set"
		}
		fmt.Fprintf(out, "%s: %s the ruleset %q\n", repo, outcome, ruleset.Name)
	}
	return nil
}
