package operations

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"landbot/internal/config"
	"landbot/internal/server/admin"
	"landbot/internal/store/local"
)

// flakeList is what `landbot flakes` shows.
type flakeList struct {
	admin.Flakes
	Partial bool `json:"partial,omitempty"` // the server's are missing, since it did not answer
}

// Flakes prints the flaky tests that the server and `land` have seen. An empty repo means all.
func (s *Server) Flakes(ctx context.Context, out, notes io.Writer, client admin.Client, repo string, asJSON bool) (err error) {
	var found flakeList
	now := time.Now()
	if s.byConfig {
		found, err = s.allFlakes(ctx, client, repo, now)
	} else {
		found.Flakes, err = client.Flakes(ctx, repo)
	}
	if err != nil {
		return err
	}
	if found.Partial {
		fmt.Fprintf(notes, "landbot: no server answers at %s, so only what `landbot land` has seen is listed\n", client.URL)
	}
	if asJSON {
		return json.NewEncoder(out).Encode(found)
	}
	return admin.FlakeTable(out, found.Flakes, now)
}

// allFlakes adds those under data_dir to the server's, if the config gives a server anything to do.
func (s *Server) allFlakes(ctx context.Context, client admin.Client, given string, now time.Time) (flakeList, error) {
	cfg, err := s.File.Load()
	if err != nil {
		return flakeList{}, err
	}
	recorded, err := local.In(cfg.DataDir).Flakes()
	if err != nil {
		return flakeList{}, err
	}
	repo, unknown := fullName(cfg, slices.Collect(maps.Keys(recorded)), given)
	here := admin.FlakesOf(cfg, recorded, repo, now)
	if !slices.ContainsFunc(cfg.Repos, func(entry config.Repo) bool { return entry.Forge != "" }) {
		return flakeList{Flakes: here}, unknown
	}
	served, err := client.Flakes(ctx, repo)
	refused, _ := errors.AsType[*admin.Error](err)
	switch {
	case errors.Is(err, admin.ErrNoServer):
		return flakeList{Flakes: here, Partial: true}, unknown
	case refused != nil && refused.Status == http.StatusNotFound && repo != "" && unknown == nil:
		return flakeList{Flakes: here}, nil // only `land` works on this one
	}
	return flakeList{Flakes: served.Plus(here, now)}, err
}

// fullName adds the owner to a repository's name, where that is unique. A name that it cannot place
// comes back with an error, and may still mean something to the server.
func fullName(cfg *config.Config, recorded []string, given string) (string, error) {
	given = strings.ToLower(strings.TrimSpace(given))
	if given == "" || cfg.Find(given, "") != nil {
		return given, nil
	}
	names := recorded
	for _, entry := range cfg.Repos {
		names = append(names, strings.ToLower(entry.Name))
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name != given && path.Base(name) != given })
	switch len(names) {
	case 0:
		return given, fmt.Errorf("%s names no repository %.100q", cfg.Path, given)
	case 1:
		return names[0], nil
	}
	return given, fmt.Errorf("%q can mean %s; give the owner too", given, strings.Join(names, ", "))
}
