package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"landbot/internal/cli/reponame"
	"landbot/internal/cli/setup"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/connect"
)

const (
	forgeTimeout = 30 * time.Second // for one repository, team or list
	atOnce       = 4
)

func forges(ctx context.Context, cfg *config.Config, options Options) (results []Result, lanes []lane) {
	for _, name := range slices.Sorted(maps.Keys(cfg.Forges)) {
		entries := slices.DeleteFunc(slices.Clone(cfg.Repos), func(entry config.Repo) bool {
			return entry.Forge != name || options.Repo != "" && !entry.Governs(options.Repo)
		})
		if len(entries) > 0 {
			found, reached := examineForge(ctx, cfg.Forges[name], entries, options)
			results, lanes = append(results, found...), append(lanes, reached...)
		}
	}
	return results, lanes
}

func about(subject string, result Result) Result {
	result.Subject = subject
	return result
}

func examineForge(ctx context.Context, settings config.Forge, entries []config.Repo, options Options) ([]Result, []lane) {
	client, err := connect.New(settings, nil)
	if err != nil {
		return []Result{about(settings.Name, failed("forge", err.Error(), "Correct forges."+settings.Name+" in the config."))}, nil
	}
	webhookURL, err := options.WebhookURL(settings.Name)
	if err != nil {
		return []Result{about(settings.Name, failed("webhook", err.Error(), "Correct public_url in the config."))}, nil
	}
	limited, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	self, err := client.Self(limited)
	if err != nil {
		product := settings.Kind.Product()
		fix := fmt.Sprintf("Check that %s answers at %s, %s.", product.Title, settings.URL, product.SignInAdvice)
		return []Result{about(settings.Name, failed("forge token", err.Error(), fix))}, nil
	}
	repos, results := []string{options.Repo}, []Result(nil)
	if options.Repo == "" {
		repos, results = reposOf(limited, client, entries)
	}
	found, lanes := make([][]Result, len(repos)), make([][]lane, len(repos))
	var running errgroup.Group
	running.SetLimit(atOnce)
	for i, repo := range repos {
		running.Go(func() error {
			if diagnoser, can := client.(forge.Diagnoser); can {
				found[i] = diagnose(ctx, diagnoser, repo, entries, webhookURL)
			}
			var tried []Result
			tried, lanes[i] = tryPath(ctx, client.Repo(repo), repo, &config.Config{Repos: entries})
			found[i] = append(found[i], tried...)
			return nil
		})
	}
	_ = running.Wait() // none fails
	results = append(results, slices.Concat(found...)...)
	for _, team := range teamsOf(entries) {
		results = append(results, about(team, examineTeam(ctx, client, team, self)))
	}
	return results, slices.Concat(lanes...)
}

// reposOf spells owner/* out, and reports an entry that matches nothing.
func reposOf(ctx context.Context, client forge.Forge, entries []config.Repo) (names []string, results []Result) {
	const fix = "Give landbot's account write access to them, or install its App on them."
	names, unmatched := reponame.Expand(ctx, entries, client.Repositories)
	for _, entry := range unmatched {
		detail := "none that landbot can reach matches"
		if entry.Err != nil {
			detail = "cannot be listed: " + entry.Err.Error()
		}
		results = append(results, about(entry.Pattern, failed("repositories", detail, fix)))
	}
	return names, results
}

func diagnose(ctx context.Context, diagnoser forge.Diagnoser, repo string, entries []config.Repo, webhookURL string) []Result {
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	var results []Result
	for _, found := range diagnoser.Diagnose(ctx, repo, setup.Plan(entries, repo, webhookURL)) {
		result := Result{Check: found.Check, Subject: repo, Status: Fail, Detail: found.Detail, Fix: found.Fix}
		switch {
		case found.OK:
			result.Status = OK
		case found.Unknown:
			result.Status = Unknown
		case found.Warning:
			result.Status = Warning
		}
		results = append(results, result)
	}
	return results
}

func teamsOf(entries []config.Repo) []string {
	var names []string
	for _, entry := range entries {
		names = slices.Concat(names, entry.Workers, entry.Coordinators, entry.Owners)
		for _, rule := range entry.Rules {
			names = append(names, rule.User)
		}
	}
	return reponame.Distinct(slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, "/") }))
}

func examineTeam(ctx context.Context, client forge.Forge, team, self string) Result {
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	if _, err := client.InTeam(ctx, team, self); err != nil {
		return failed("team", err.Error(), "Correct the team's name in the config, or let landbot read the organisation's members.")
	}
	return passed("team", "landbot can see who is in it")
}
