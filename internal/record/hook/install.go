package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"landbot/internal/git"
)

// Binary is the program to install: the pre-receive beside the running landbot, else landbot itself.
func Binary() (string, error) {
	self, err := os.Executable()
	if beside := filepath.Join(filepath.Dir(self), hookName); err == nil && isOurs(beside) {
		return beside, nil
	}
	return self, err
}

// Install copies binary into the repository as its hook, and replaces the hook's settings. It can
// be repeated, is safe while pushes arrive, and never overwrites another hook.
func Install(ctx context.Context, gitDir, binary string, settings Settings) error {
	stored := settings.encode()
	if _, err := decode(stored); err != nil {
		return err
	}
	at, err := locate(ctx, gitDir)
	if err != nil {
		return err
	}
	if err := at.checkFree(); err != nil {
		return err
	}
	if err := os.MkdirAll(at.folder(), 0o755); err != nil {
		return err
	}
	// The draft stays out of pre-receive.d, where a dispatcher would run it.
	draft, err := copyProgram(binary, at.hooks)
	defer func() { _ = os.Remove(draft) }()
	if err != nil {
		return fmt.Errorf("copy the hook: %w", err)
	}
	if err := git.Open(at.gitDir).ReplaceSettings(ctx, section, stored); err != nil {
		return fmt.Errorf("write the hook's settings: %w", err)
	}
	if err := os.Rename(draft, at.inFolder()); err != nil {
		return err
	}
	if isForeign(at.entry()) {
		return nil
	}
	// Plain git needs a link to reach the hook. Forgejo passes it over, and runs the folder itself.
	if err := os.Symlink(filepath.Join(hookFolder, nameInFolder), draft); err != nil {
		return err
	}
	return os.Rename(draft, at.entry())
}

// checkFree says why a hook installed here would destroy another, or would never run.
func (p place) checkFree() error {
	switch {
	case p.redirected != "":
		return p.redirection()
	case isForeign(p.entry()) && (!isFolder(p.folder()) || !dispatches(p.entry())):
		return fmt.Errorf("%s is another hook, and stays as it is; to run both, move it into %s beside it, "+
			"put a script in its place that runs each file there, and install again", p.entry(), hookFolder)
	case isForeign(p.inFolder()):
		return fmt.Errorf("%s is another hook, and stays as it is; rename it and install again", p.inFolder())
	case isForeign(p.entry()) && !isExecutable(p.entry()):
		return fmt.Errorf("%s is not executable, so git would never reach the hook; run chmod +x on it and install again", p.entry())
	}
	return nil
}

func copyProgram(binary, folder string) (string, error) {
	source, err := os.Open(binary)
	if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	draft, err := os.CreateTemp(folder, ".landbot-")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(draft, source)
	return draft.Name(), errors.Join(err, draft.Chmod(0o755), draft.Sync(), draft.Close())
}

// Uninstall removes the hook and its settings, if they are there, and nothing else.
func Uninstall(ctx context.Context, gitDir string) error {
	at, err := locate(ctx, gitDir)
	if err != nil {
		return err
	}
	for _, path := range []string{at.entry(), at.inFolder()} {
		if !isOurs(path) {
			continue
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if _, err := os.Lstat(at.entry()); err != nil {
		_ = os.Remove(at.folder()) // only if it is empty
	}
	return git.Open(at.gitDir).ReplaceSettings(ctx, section, nil)
}
