package server

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"landbot/internal/config"
	"landbot/internal/protocol/quote"
	"landbot/internal/store"
)

// allRepos names the served repositories. Just after a start or reload the bot has not listed them
// yet, and a pause of all must still miss none, so the config and the store count too.
func (a Admin) allRepos(ctx context.Context) ([]string, error) {
	b := a.Bot()
	identities, err := store.Identities.All(ctx, a.Store.Reader)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, served := range b.Repos() {
		names = append(names, served.Name)
	}
	entries := b.Config().Repos
	for _, entry := range entries {
		if entry.Forge != "" && !strings.Contains(entry.Name, "*") {
			names = append(names, strings.ToLower(entry.Name))
		}
	}
	for name := range identities {
		if slices.ContainsFunc(entries, func(entry config.Repo) bool { return entry.Forge != "" && entry.Governs(name) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// someRepos is the repository that was named, with or without its owner, or else all.
func (a Admin) someRepos(ctx context.Context, given string) ([]string, error) {
	all, err := a.allRepos(ctx)
	if err != nil || given == "" {
		return all, err
	}
	wanted := strings.ToLower(strings.TrimSpace(given))
	found := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return name != wanted && path.Base(name) != wanted })
	switch len(found) {
	case 0:
		return nil, refusal(http.StatusNotFound, "landbot does not serve %.100q; it serves: %s", given, listOf(all))
	case 1:
		return found, nil
	}
	return nil, refusal(http.StatusConflict, "%q can mean %s; give the owner too", given, listOf(found))
}

// oneRepo is the store's name for a repository; it is empty if none was named.
func (a Admin) oneRepo(ctx context.Context, given string) (string, error) {
	if given == "" {
		return "", nil
	}
	found, err := a.someRepos(ctx, given)
	if err != nil {
		return "", err
	}
	return found[0], nil
}

func listOf(names []string) string { return quote.Clip(strings.Join(names, ", "), 500) }
