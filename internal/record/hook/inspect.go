package hook

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"landbot/internal/git"
)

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
	state := State{Path: at.inFolder()}
	if !isOurs(state.Path) && isOurs(at.entry()) {
		state.Path = at.entry()
	}
	state.Installed = isOurs(state.Path)
	state.Executable = state.Installed && isExecutable(state.Path) && (at.central || isExecutable(at.entry()))
	stored, err := git.Open(at.gitDir).Settings(ctx, section)
	if err != nil {
		return State{}, err
	}
	var problem error
	state.Settings, problem = decode(stored)
	switch {
	case at.redirected != "":
		problem = at.redirection()
	case isForeign(at.entry()) && !dispatches(at.entry()):
		problem = fmt.Errorf("%s is another hook, and does not run the files in %s", at.entry(), hookFolder)
	}
	if problem != nil && state.Installed {
		state.Problem = problem.Error()
	}
	return state, nil
}

// InFolder reports whether the hook is in pre-receive.d. Forgejo runs no other.
func (s State) InFolder() bool { return filepath.Base(filepath.Dir(s.Path)) == hookFolder }

// Current reports whether the hook's program is this release's.
func (s State) Current() bool {
	self, _ := os.Executable()
	binary, _ := Binary()
	return sameContent(s.Path, binary) || sameContent(s.Path, self)
}

func sameContent(a, b string) bool {
	first, errFirst := os.ReadFile(a)
	second, errSecond := os.ReadFile(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

// Present reports, without running git, whether a bare repository has the hook's program.
func Present(gitDir string) bool {
	at := place{hooks: filepath.Join(gitDir, "hooks")}
	return isOurs(at.inFolder()) || isOurs(at.entry())
}
