// Package demo plays landbot's story on a toy repository in a throwaway folder. It stands in for
// users, so it runs git and landbot as they would: as programs.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"landbot/internal/config"
	"landbot/internal/land/sandbox"
)

//go:embed toy
var toy embed.FS

const (
	repoName   = "acme/wordcount"
	originName = "wordcount.git"
	configName = "landbot.yaml"
)

// Options says what to play, and where to.
type Options struct {
	Out   io.Writer
	Serve bool // after the story, run the service with a fleet until the context ends
	Port  int  // of the dashboard; 0 is any free one
}

// stage is the throwaway folder, and what the acts share.
type stage struct {
	out     io.Writer
	dir     string
	landbot string // the running program
	sandbox string // the gate's line in the config, if bubblewrap does not work here
}

// Run plays the demo and removes its folder. It changes the environment of the whole process.
func Run(ctx context.Context, options Options) (err error) {
	if _, err := exec.LookPath("git"); err != nil {
		return errors.New("the demo needs git 2.39 or later on PATH")
	}
	s := &stage{out: options.Out}
	if s.landbot, err = os.Executable(); err != nil {
		return err
	}
	if s.dir, err = makeFolder(s.landbot); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.dir)) }()
	if err := s.isolate(); err != nil {
		return err
	}
	if _, err := sandbox.New(config.Sandbox{}, nil); err != nil {
		s.sandbox = "\n      sandbox: none"
	}
	if err := s.tell(ctx); ctx.Err() != nil {
		return errors.New("the demo was interrupted")
	} else if err != nil {
		return fmt.Errorf("the demo did not go as told: %w", err)
	}
	if options.Serve {
		return s.serve(ctx, options.Port)
	}
	s.say("\nThat was all real, and its folder is now removed. Next:")
	s.say("  landbot demo --serve   watch a fleet of toy workers on the dashboard")
	s.say("  landbot init           write a config for a repository of your own")
	return nil
}

// makeFolder finds a place where programs may run. On a noexec mount git would skip the hook.
func makeFolder(landbot string) (string, error) {
	const mayExecute = 1
	parents := []string{os.TempDir()}
	if cache, err := os.UserCacheDir(); err == nil {
		parents = append(parents, cache)
	}
	for _, parent := range append(parents, filepath.Dir(landbot)) {
		dir, err := os.MkdirTemp(parent, "landbot-demo-")
		if err != nil {
			continue
		}
		probe := filepath.Join(dir, "probe")
		if os.WriteFile(probe, nil, 0o700) == nil && syscall.Access(probe, mayExecute) == nil && os.Remove(probe) == nil {
			return filepath.Abs(dir)
		}
		_ = os.RemoveAll(dir)
	}
	return "", errors.New("the demo found no folder in which it may write and run a program; set TMPDIR to one")
}

// isolate shuts out the user's settings for git and landbot. It sets the process's environment,
// since the service runs git from within this process.
func (s *stage) isolate() error {
	var errs []error
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "LANDBOT_") || strings.HasPrefix(name, "GIT_") && name != "GIT_EXEC_PATH" {
			errs = append(errs, os.Unsetenv(name))
		}
	}
	settings := filepath.Join(s.dir, "gitconfig")
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": settings, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "XDG_CONFIG_HOME": s.dir,
		"LANDBOT_CONFIG": s.path(configName),
	} {
		errs = append(errs, os.Setenv(name, value))
	}
	const gitConfig = "[user]\nname = Toy Worker\nemail = worker@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
	return errors.Join(append(errs, os.WriteFile(settings, []byte(gitConfig), 0o600))...)
}

func (s *stage) path(name string) string { return filepath.Join(s.dir, name) }

// createOrigin makes the bare repository, with the toy project on main.
func (s *stage) createOrigin(ctx context.Context) error {
	project, err := fs.Sub(toy, "toy")
	if err == nil {
		err = os.CopyFS(s.path("seed"), project)
	}
	if err != nil {
		return err
	}
	seed := &worker{dir: s.path("seed")}
	seed.git(ctx, "init")
	seed.commit(ctx, "Count words", files{".gitignore": "*.local.sh\nreport.xml\n"})
	seed.git(ctx, "init", "--bare", s.path(originName))
	seed.git(ctx, "push", s.path(originName), "main")
	return seed.err
}

// execute runs a program to its end. Only one that could not run, or was killed, gives an error.
func execute(ctx context.Context, dir, program string, args ...string) (output string, exitCode int, err error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = dir, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	out, err := cmd.CombinedOutput()
	if exit, ended := errors.AsType[*exec.ExitError](err); ended && exit.Exited() {
		exitCode, err = exit.ExitCode(), nil
	}
	return strings.TrimSpace(string(out)), exitCode, err
}
