package reponame

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
)

func entriesOf(names ...string) (entries []config.Repo) {
	for _, name := range names {
		entries = append(entries, config.Repo{Name: name})
	}
	return entries
}

func TestExpandSpellsPatternsOut(t *testing.T) {
	down := errors.New("the forge is down")
	for name, c := range map[string]struct {
		entries, want []string
		listErr       error
		unmatched     []Unmatched
		lists         int
	}{
		"full names need no list":   {entries: []string{"acme/z", "acme/a"}, want: []string{"acme/a", "acme/z"}},
		"each repository once":      {entries: []string{"acme/*", "ACME/B"}, want: []string{"acme/a", "acme/b"}, lists: 1},
		"a pattern matches nothing": {entries: []string{"acme/*", "initech/*"}, want: []string{"acme/a", "acme/b"}, unmatched: []Unmatched{{"initech/*", nil}}, lists: 1},
		"the list fails":            {entries: []string{"acme/*", "globex/c"}, listErr: down, want: []string{"globex/c"}, unmatched: []Unmatched{{"acme/*", down}}, lists: 1},
	} {
		lists := 0
		got, unmatched := Expand(t.Context(), entriesOf(c.entries...), func(context.Context) ([]forge.Repository, error) {
			lists++
			if c.listErr != nil {
				return nil, c.listErr
			}
			return []forge.Repository{{Name: "acme/b"}, {Name: "globex/c"}, {Name: "acme/a"}}, nil
		})
		if !slices.EqualFunc(got, c.want, strings.EqualFold) || !slices.Equal(unmatched, c.unmatched) || lists != c.lists {
			t.Errorf("%s: got %q and %v after %d lists", name, got, unmatched, lists)
		}
	}
}

func TestSoleNeedsOneFullName(t *testing.T) {
	for names, want := range map[string]string{"": "", "acme/a": "acme/a", "acme/a ACME/A": "acme/a", "acme/a acme/b": "", "acme/*": ""} {
		if got := Sole(&config.Config{Repos: entriesOf(strings.Fields(names)...)}); got != want {
			t.Errorf("%q: got %q, want %q", names, got, want)
		}
	}
}

func TestAtReadsTheEndOfALocation(t *testing.T) {
	for location, want := range map[string]string{
		"https://git.example.com/forge/acme/a.git/": "acme/a", "git@git.example.com:acme/a.git": "acme/a", "/srv/git/acme/a": "acme/a", "a.git": "",
	} {
		if got := At(location); got != want {
			t.Errorf("%s: got %q, want %q", location, got, want)
		}
	}
}
