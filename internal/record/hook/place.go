package hook

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"landbot/internal/git"
)

const (
	hookName     = "pre-receive"
	hookFolder   = "pre-receive.d" // Gitea's dispatcher, among others, runs each file in it
	nameInFolder = "landbot"
)

// place is where a repository keeps its hooks.
type place struct {
	gitDir, hooks string
	redirected    string // where core.hooksPath sends git instead, if nothing there comes back
	central       bool   // it sends git to a dispatcher that runs this repository's folder, as Forgejo's does
}

func locate(ctx context.Context, dir string) (place, error) {
	if _, err := os.Stat(dir); err != nil {
		return place{}, err
	}
	gitDir, used, err := git.Open(dir).Folders(ctx)
	if err != nil {
		return place{}, fmt.Errorf("%s is not a git directory that this user owns: %w", dir, err)
	}
	// Git searches upwards, and would settle for a repository around the folder.
	if !sameFile(gitDir, dir) && !sameFile(gitDir, filepath.Join(dir, ".git")) {
		return place{}, fmt.Errorf("%s is not a git directory", dir)
	}
	p := place{gitDir: gitDir, hooks: filepath.Join(gitDir, "hooks")}
	script, _ := os.ReadFile(filepath.Join(used, hookName))
	switch {
	case used == p.hooks || sameFile(used, p.hooks):
	case runsRepositorysFolder.Match(script):
		p.central = true
	default:
		p.redirected = used
	}
	return p, nil
}

// runsRepositorysFolder finds a path into the hooks of the repository that a script is run in.
var runsRepositorysFolder = regexp.MustCompile(`(\./|GIT_DIR\}?"?/)hooks/[^/\s]+\.d\b`)

// redirection never advises a change of core.hooksPath: a forge that sets it keeps its own checks there.
func (p place) redirection() error {
	return fmt.Errorf("core.hooksPath sends git to %s, where nothing runs this repository's hooks; make the %s there run each file in ./hooks/%s",
		p.redirected, hookName, hookFolder)
}

// entry is the file that git runs.
func (p place) entry() string { return filepath.Join(p.hooks, hookName) }

func (p place) folder() string { return filepath.Join(p.hooks, hookFolder) }

// inFolder is where the hook belongs. The first release put it at entry where there was no folder.
func (p place) inFolder() string { return filepath.Join(p.folder(), nameInFolder) }

// dispatches reports whether another hook may run the folder: it at least speaks of one.
func dispatches(path string) bool {
	script, _ := os.ReadFile(path)
	return regexp.MustCompile(`\.d\b`).Match(script)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isOurs recognises any release of either program by what the Go linker wrote into it.
func isOurs(path string) bool {
	info, err := buildinfo.ReadFile(path)
	return err == nil && (info.Path == "landbot/cmd/pre-receive" || info.Path == "landbot/cmd/landbot")
}

func isForeign(path string) bool {
	if link, _ := os.Readlink(path); link == filepath.Join(hookFolder, nameInFolder) {
		return false // Install's own, even if its target is gone
	}
	_, err := os.Lstat(path)
	return err == nil && !isOurs(path)
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o100 != 0
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
