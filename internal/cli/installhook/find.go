package installhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"landbot/internal/cli/reponame"
	"landbot/internal/config"
	"landbot/internal/record/hook"
)

// Target is a repository on this machine, and its hook as it is.
type Target struct {
	GitDir string
	Repo   string // the name that its records carry; it may be no valid one
	Hook   hook.State
}

// Find lists the repositories that paths stand for. A path is a git directory, or a forge's folder
// of OWNER/NAME.git, from which it takes those that the config governs or that have the hook.
// cfg may be nil, and name empty. Beside an error it returns those that it could read.
func Find(ctx context.Context, cfg *config.Config, paths []string, name string) ([]Target, error) {
	if len(paths) == 1 && len(below(paths[0])) == 0 {
		target, err := inspect(ctx, cfg, paths[0])
		if err != nil {
			return nil, err
		}
		target.Repo = cmp.Or(name, reponame.Sole(cfg), target.Repo)
		return []Target{target}, nil
	}
	if name != "" && len(paths) > 1 {
		return nil, errors.New("--repo names one repository, so give one path beside it")
	}
	var (
		targets  []Target
		failures []error
	)
	for _, path := range paths {
		found, err := findAt(ctx, cfg, path, name)
		targets, failures = append(targets, found...), append(failures, err)
	}
	return targets, errors.Join(failures...)
}

func findAt(ctx context.Context, cfg *config.Config, path, name string) (targets []Target, _ error) {
	dirs := below(path)
	if len(dirs) == 0 {
		target, err := inspect(ctx, cfg, path)
		if err != nil {
			return nil, err
		}
		return []Target{target}, nil
	}
	var failures []error
	for _, dir := range dirs {
		at := reponame.At(dir)
		wanted := len(reponame.Entries(cfg, at)) > 0 || cfg == nil && hook.Present(dir)
		if name != "" {
			wanted = strings.EqualFold(at, name)
		}
		if !wanted {
			continue
		}
		target, err := inspect(ctx, cfg, dir)
		if err == nil {
			targets = append(targets, target)
		}
		failures = append(failures, err)
	}
	if len(failures) == 0 {
		return nil, fmt.Errorf("none of the repositories below %s is in the config, or has the hook; name one with --repo OWNER/NAME", path)
	}
	return targets, errors.Join(failures...)
}

// below lists the repositories in a forge's folder, without their wikis. A repository has none.
func below(root string) []string {
	if exists(filepath.Join(root, "HEAD")) || exists(filepath.Join(root, ".git")) {
		return nil
	}
	heads, _ := fs.Glob(os.DirFS(root), "*/*.git/HEAD") // the pattern is valid
	var dirs []string
	for _, head := range heads {
		if !strings.HasSuffix(head, ".wiki.git/HEAD") {
			dirs = append(dirs, filepath.Join(root, filepath.Dir(head)))
		}
	}
	return dirs
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// inspect names a repository by its path if the config knows that, and else as its hook does.
func inspect(ctx context.Context, cfg *config.Config, gitDir string) (Target, error) {
	state, err := hook.Inspect(ctx, gitDir)
	if err != nil {
		return Target{}, err
	}
	absolute, err := filepath.Abs(gitDir)
	name := reponame.At(absolute)
	if len(reponame.Entries(cfg, name)) == 0 {
		name = cmp.Or(state.Repo, name)
	}
	return Target{GitDir: gitDir, Repo: name, Hook: state}, err
}
