package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/git/object"
)

// Deleted, as a file's content in Commit, removes the file.
const Deleted = "\x00deleted"

// quickGit spares each commit, fetch and push a further process that looks for garbage.
const quickGit = "[maintenance]\n\tauto = false\n[receive]\n\tautoGC = false\n[core]\n\tfsync = none\n"

// Files maps paths to their content.
type Files map[string]string

// Git is a repository that a test drives with the real git program, as a user would.
type Git struct {
	tb  testing.TB
	Dir string
	env []string
}

// NewGit makes a repository on branch main in a scratch folder. options go to git init.
func NewGit(tb testing.TB, options ...string) *Git {
	tb.Helper()
	g := GitAt(tb, tb.TempDir())
	g.Run(append([]string{"init", "-q", "-b", "main"}, options...)...)
	return g
}

// GitAt drives the repository in dir, blind to the machine's own git config.
func GitAt(tb testing.TB, dir string) *Git {
	tb.Helper()
	config := filepath.Join(tb.TempDir(), "gitconfig")
	Must(tb, os.WriteFile(config, []byte(quickGit), 0o600))
	return &Git{tb: tb, Dir: dir, env: append(os.Environ(),
		"GIT_CONFIG_GLOBAL="+config, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=worker", "GIT_AUTHOR_EMAIL=worker@example.invalid",
		"GIT_COMMITTER_NAME=worker", "GIT_COMMITTER_EMAIL=worker@example.invalid")}
}

// Command prepares a git process in the repository.
func (g *Git) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = g.Dir, g.env
	return cmd
}

// Try runs git and returns all that it printed.
func (g *Git) Try(args ...string) (string, error) {
	out, err := g.Command(args...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Run runs git, which must succeed, and returns its standard output.
func (g *Git) Run(args ...string) string {
	g.tb.Helper()
	var stderr strings.Builder
	cmd := g.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		g.tb.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// ID resolves a revision.
func (g *Git) ID(revision string) object.ID {
	g.tb.Helper()
	return object.ID(g.Run("rev-parse", "--verify", revision))
}

// Commit writes the files and commits everything.
func (g *Git) Commit(message string, files Files) object.ID {
	g.tb.Helper()
	for name, content := range files {
		path := filepath.Join(g.Dir, name)
		if content == Deleted {
			Must(g.tb, os.Remove(path))
			continue
		}
		Must(g.tb, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(g.tb, os.WriteFile(path, []byte(content), 0o644))
	}
	g.Run("add", "-A")
	g.Run("commit", "-q", "--allow-empty", "-m", message)
	return g.ID("HEAD")
}

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
