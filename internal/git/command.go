// Package git is the only package that runs git. It needs git 2.39 or later.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Every git process has a deadline, far above what the largest repository needs, so that one
// which hangs holds up its repository for a while only.
const (
	deadline     = 15 * time.Minute
	longDeadline = 2 * time.Hour // for transfers, and for work on all of a repository's objects
)

// Repo is a git repository on disk.
type Repo struct {
	dir    string
	env    []string
	pool   *pool   // nil unless it is a mirror
	shared *shared // nil unless Sharing made it
}

// Open names the repository that holds dir, a checkout or a git directory, whatever repository
// the environment points at.
func Open(dir string) *Repo {
	return &Repo{dir: dir, env: slices.DeleteFunc(os.Environ(), locatesRepository)}
}

// FromEnvironment names the repository that git set up for a hook. It keeps the variables
// through which the objects of a push are visible while they are in quarantine.
func FromEnvironment() *Repo { return &Repo{env: os.Environ()} }

// Version is what git says of itself.
func Version(ctx context.Context) (string, error) { return Open("").output(ctx, "version") }

// Dir is the folder that the repository was opened at.
func (r *Repo) Dir() string { return r.dir }

func locatesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_SHALLOW_FILE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH":
		return true
	}
	return false
}

// Error is a git command that failed.
type Error struct {
	Command  string
	ExitCode int
	Stderr   string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s exited %d: %s", e.Command, e.ExitCode, e.Stderr)
}

// exitCode is git's exit code behind err, or -1 if git did not get to exit.
func exitCode(err error) int {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.ExitCode
	}
	return -1
}

// call is one git process.
type call struct {
	args     []string
	config   []string // key=value, for this call only; never a secret
	env      []string
	stdin    io.Reader
	progress func(string)  // is given each line of progress, if set
	limit    time.Duration // zero: deadline
}

// command is the one constructor of git processes.
func (r *Repo) command(ctx context.Context, c call) *exec.Cmd {
	var args []string
	for _, setting := range c.config {
		args = append(args, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(args, c.args...)...)
	cmd.Dir, cmd.Stdin = r.dir, c.stdin
	cmd.Env = slices.Concat(r.env, []string{
		// Replace refs and grafts can make an unsigned commit read as a signed one.
		// The graft file cannot exist: even an empty one puts eight lines of advice before each error.
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=" + os.DevNull + "/none",
		"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C",
	}, c.env)
	// SIGTERM lets git remove its lock files; the kill follows after WaitDelay.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// run returns git's output, also when git fails.
func (r *Repo) run(ctx context.Context, c call) ([]byte, error) {
	var out []byte
	err := r.stream(ctx, c, func(stdout io.Reader) (err error) {
		out, err = io.ReadAll(stdout)
		return err
	})
	return out, err
}

// output runs git with plain arguments and trims the final newline.
func (r *Repo) output(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, call{args: args})
	return strings.TrimSuffix(string(out), "\n"), err
}

// stream hands git's output to read as it comes. An error from read ends git and is returned.
func (r *Repo) stream(ctx context.Context, c call, read func(io.Reader) error) error {
	limit := cmp.Or(c.limit, deadline)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not end within %s", limit))
	defer cancel()
	running, stop := context.WithCancel(ctx)
	defer stop()
	defer r.pool.busy()()
	cmd := r.command(running, c)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	filter := &progressFilter{show: c.progress, rest: &stderr}
	if c.progress != nil {
		cmd.Stderr = filter
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("git %s: %w", c.args[0], err)
	}
	// A child that outlives git keeps the pipe open, and would hold the read past the deadline.
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	readErr := read(stdout)
	if readErr != nil {
		stop()
	}
	err = cmd.Wait()
	filter.flush()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", c.args[0], context.Cause(ctx))
	case exited && (readErr == nil || exit.ExitCode() > 0):
		return &Error{Command: c.args[0], ExitCode: exit.ExitCode(), Stderr: withoutCredentials(stderr.String())}
	case readErr != nil:
		return readErr
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return fmt.Errorf("git %s: %w", c.args[0], err)
	}
	return nil
}

// withoutCredentials blanks the user and password of each URL in git's message.
func withoutCredentials(message string) string {
	parts := strings.Split(strings.TrimSpace(message), "://")
	for i, part := range parts[1:] {
		authority := part[:strings.IndexAny(part+"/", "/ \n")]
		parts[i+1] = part[strings.LastIndexByte(authority, '@')+1:]
	}
	return strings.Join(parts, "://")
}
