package reponame

import (
	"context"
	"slices"
	"strings"
	"sync"

	"landbot/internal/config"
	"landbot/internal/forge"
)

// Unmatched is an entry whose pattern, such as owner/*, stands for no repository.
type Unmatched struct {
	Pattern string
	Err     error // why the forge's repositories could not be listed; nil if none of them matches
}

// Expand names the repositories of the entries, each once and in order, with patterns spelled out.
// It calls list at most once, and only for a pattern.
func Expand(ctx context.Context, entries []config.Repo, list func(context.Context) ([]forge.Repository, error)) (names []string, unmatched []Unmatched) {
	reachable := sync.OnceValues(func() ([]forge.Repository, error) { return list(ctx) })
	for _, entry := range entries {
		if !strings.Contains(entry.Name, "*") {
			names = append(names, entry.Name)
			continue
		}
		all, err := reachable()
		before := len(names)
		for _, repo := range all {
			if entry.Governs(repo.Name) {
				names = append(names, repo.Name)
			}
		}
		if err != nil || len(names) == before {
			unmatched = append(unmatched, Unmatched{Pattern: entry.Name, Err: err})
		}
	}
	return Distinct(names), unmatched
}

// Distinct sorts names and drops repeats, ignoring letter case as forges do.
func Distinct(names []string) []string {
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return slices.CompactFunc(names, strings.EqualFold)
}
