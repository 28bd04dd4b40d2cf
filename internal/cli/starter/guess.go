package starter

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"landbot/internal/config"
	"landbot/internal/git"
)

// checkout is where init runs. Outside one, top is the working folder, and the rest is empty.
type checkout struct {
	top          string
	server, repo string // of its origin
}

func findCheckout(ctx context.Context) (checkout, error) {
	dir, err := os.Getwd()
	if err != nil {
		return checkout{}, err
	}
	here := checkout{top: dir}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			here.top = at
			break
		}
	}
	if remote, err := git.FromEnvironment().RemoteLocation(ctx, git.ParseRemote("origin")); err == nil {
		here.server, here.repo = splitOrigin(remote.URL)
	}
	return here, nil
}

// mayBe reports whether the checkout can be of that repository, or of a fork of it.
func (c checkout) mayBe(repo string) bool {
	return c.repo == "" || strings.EqualFold(path.Base(c.repo), path.Base(repo))
}

// completeStarter fills in what the flags left out.
func completeStarter(s *config.Starter, here checkout) error {
	if err := readControlRoom(s, here.top); err != nil {
		return err
	}
	server, repo := here.server, here.repo
	s.Kind = config.ForgeKind(strings.ToLower(string(s.Kind)))
	if s.AppID != 0 {
		s.Kind = cmp.Or(s.Kind, config.GitHub)
	}
	s.Kind = cmp.Or(s.Kind, config.GuessKind(cmp.Or(s.URL, server)))
	product := s.Kind.Product()
	s.URL, s.Repo = cmp.Or(s.URL, server, product.URL), cmp.Or(s.Repo, repo)
	s.Hosted = len(s.Workers) > 0 && (!product.IsApp() || s.AppID != 0)
	switch {
	case product.Kind == "":
		return fmt.Errorf("--forge must be one of %s", strings.Join(config.KindNames(), ", "))
	case s.AppID != 0 && !product.IsApp():
		return errors.New("--app-id is for --forge github only")
	}
	if s.Hosted && (s.URL == "" || s.Repo == "") {
		return errors.New("no origin here names the forge and repository; give --url and --repo")
	}
	s.URL, s.Repo, s.Branch = cmp.Or(s.URL, "https://git.example.com"), cmp.Or(s.Repo, "owner/repo"), cmp.Or(s.Branch, "main")
	return nil
}

// readControlRoom takes the two keys that the protocol's own scripts read, from this folder or
// the top of its checkout.
func readControlRoom(s *config.Starter, top string) error {
	data, err := os.ReadFile("control-room.json")
	if errors.Is(err, fs.ErrNotExist) {
		data, err = os.ReadFile(filepath.Join(top, "control-room.json"))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	settings := struct {
		Branch string `json:"integration_branch"`
		Prefix string `json:"branch_prefix"`
	}{Prefix: "claude/"} // the protocol's default
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &settings); err != nil {
		return fmt.Errorf("control-room.json: %w", err)
	}
	s.Branch, s.BranchPrefix = cmp.Or(s.Branch, settings.Branch), settings.Prefix
	return nil
}

var (
	webOrigin = regexp.MustCompile(`^(https?://)(?:[^/]*@)?(.+)/([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
	sshOrigin = regexp.MustCompile(`^(?:ssh://)?(?:[^/@]+@)?([\w.-]+)(?::[0-9]+/|:|/)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
)

// splitOrigin guesses a forge's URL and a repository's name from a remote's address.
func splitOrigin(origin string) (server, repo string) {
	if parts := webOrigin.FindStringSubmatch(origin); parts != nil {
		return parts[1] + parts[2], parts[3]
	}
	if parts := sshOrigin.FindStringSubmatch(origin); parts != nil && strings.Contains(origin, ":") {
		return "https://" + parts[1], parts[2]
	}
	return "", ""
}
