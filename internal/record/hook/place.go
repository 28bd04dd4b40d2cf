package hook

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"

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
	redirected    string // where core.hooksPath sends git instead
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
	if used != p.hooks && !sameFile(used, p.hooks) {
		p.redirected = used
	}
	return p, nil
}

func (p place) redirection() error {
	return fmt.Errorf("core.hooksPath sends git to %s, so it would not run a hook in %s; unset it, or run: git -C %s config core.hooksPath hooks",
		p.redirected, p.hooks, p.gitDir)
}

// entry is the file that git runs.
func (p place) entry() string { return filepath.Join(p.hooks, hookName) }

func (p place) inFolder() string { return filepath.Join(p.hooks, hookFolder, nameInFolder) }

// target is where the hook belongs.
func (p place) target() string {
	if info, err := os.Stat(filepath.Dir(p.inFolder())); err == nil && info.IsDir() {
		return p.inFolder()
	}
	return p.entry()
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
