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
	if err := os.MkdirAll(at.hooks, 0o755); err != nil {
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
	if err := os.Rename(draft, at.target()); err != nil {
		return err
	}
	if at.target() == at.entry() || isForeign(at.entry()) {
		return nil
	}
	// No dispatcher runs pre-receive.d here, so git needs a link to reach the hook.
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
	case isForeign(p.target()) && p.target() == p.entry():
		return fmt.Errorf("%s is another hook, and stays as it is; to run both, move it into %s beside it, "+
			"put a script in its place that runs each file there, and install again", p.entry(), hookFolder)
	case isForeign(p.target()):
		return fmt.Errorf("%s is another hook, and stays as it is; rename it and install again", p.target())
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
	return git.Open(at.gitDir).ReplaceSettings(ctx, section, nil)
}

// State is what Inspect finds.
type State struct {
	Path       string // where the hook is, or would go
	Installed  bool
	Executable bool   // and so is the dispatcher that runs it, if any
	Problem    string // anything else that keeps an installed hook from working
	Settings
}

// Inspect reports on a repository's hook without changing anything.
func Inspect(ctx context.Context, gitDir string) (State, error) {
	at, err := locate(ctx, gitDir)
	if err != nil {
		return State{}, err
	}
	state := State{Path: at.target()}
	if !isOurs(state.Path) && isOurs(at.entry()) {
		state.Path = at.entry()
	}
	state.Installed = isOurs(state.Path)
	state.Executable = state.Installed && isExecutable(state.Path) && isExecutable(at.entry())
	stored, err := git.Open(at.gitDir).Settings(ctx, section)
	if err != nil {
		return State{}, err
	}
	var problem error
	state.Settings, problem = decode(stored)
	if at.redirected != "" {
		problem = at.redirection()
	}
	if problem != nil && state.Installed {
		state.Problem = problem.Error()
	}
	return state, nil
}
