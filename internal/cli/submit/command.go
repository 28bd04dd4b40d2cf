package submit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"landbot/internal/checks"
)

// commandGrace is how long the command has to end once it is told to, and how long a process that
// it leaves behind may keep its output open.
const commandGrace = 2 * time.Second

// commandFailure is a command that ran and did not pass.
type commandFailure struct{ command, how string }

func (f *commandFailure) Error() string {
	return fmt.Sprintf("The command `%s` failed (%s), so nothing was recorded or pushed.", f.command, f.how)
}

func (f *commandFailure) finding() checks.Finding {
	return checks.Finding{Check: checks.Run, Message: f.Error(), Fix: "Fix what it found, commit, and run submit again."}
}

// command hands a whole line, given as one argument, to the shell.
func (s *submission) command() []string {
	_, err := os.Stat(filepath.Join(s.Dir, s.Command[0]))
	_, missing := exec.LookPath(s.Command[0])
	if len(s.Command) == 1 && strings.ContainsAny(s.Command[0], " \t\n;&|") && err != nil && missing != nil {
		return []string{"sh", "-c", s.Command[0]}
	}
	return s.Command
}

// test runs the command on HEAD, and says how long it took to pass.
func (s *submission) test(ctx context.Context) (time.Duration, error) {
	s.tell("Running `%s` on %s.", s.shownCommand(), s.head.Short())
	began := time.Now()
	err := s.execute(ctx)
	took := time.Since(began)
	disturbed := s.afterCommand(context.WithoutCancel(ctx))
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case exited:
		return 0, &commandFailure{command: s.shownCommand(), how: exit.String()}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return 0, stop{fmt.Sprintf("The command `%s` could not be run: %v.", s.shownCommand(), cmp.Or(errors.Unwrap(err), err)),
			"Give a program and its arguments after `--`. For variables, pipes and `&&`, write `-- sh -c 'LINE'`."}
	}
	return took, disturbed
}

func (s *submission) execute(ctx context.Context) error {
	command := s.command()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	var turn sync.Mutex
	stdout, stderr := &lineWriter{to: s.Stdout, turn: &turn}, &lineWriter{to: s.Stderr, turn: &turn}
	defer stdout.endLine()
	defer stderr.endLine()
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.Dir, stdout, stderr, commandGrace
	if s.Stdout == s.Stderr {
		cmd.Stderr = stdout // one pipe keeps the order
	}
	// In a group of its own, so that an interruption also ends the tests that it has started.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	err := cmd.Run()
	if ctx.Err() != nil && cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // most often none is left
	}
	return err
}

// lineWriter passes output on as it comes, and can end its last line, which the next would run into.
type lineWriter struct {
	to      io.Writer
	turn    *sync.Mutex
	unended bool
}

func (w *lineWriter) Write(output []byte) (int, error) {
	w.turn.Lock()
	defer w.turn.Unlock()
	if len(output) > 0 {
		w.unended = output[len(output)-1] != '\n'
	}
	return w.to.Write(output)
}

func (w *lineWriter) endLine() {
	if w.unended {
		fmt.Fprintln(w)
	}
}
