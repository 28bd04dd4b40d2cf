package sandbox

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"landbot/internal/logging"
)

const (
	maxOutput = 64 << 10
	// drainTime bounds the wait for output that a process outside the group still holds open.
	drainTime = 2 * time.Second
)

// groupCommand prepares a process in a session of its own, whose whole group ends with ctx.
func groupCommand(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return killGroup(cmd) }
	return cmd
}

func killGroup(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

// process is a started command whose output is being collected.
type process struct {
	cmd     *exec.Cmd
	pipe    *os.File
	output  tail
	drained chan struct{}
}

// start uses a pipe of its own, since exec's would make Wait wait for the children left behind.
func start(cmd *exec.Cmd) (*process, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(writer)
	cmd.Stdout, cmd.Stderr = writer, writer
	if err := cmd.Start(); err != nil {
		closeAll(reader)
		return nil, err
	}
	p := &process{cmd: cmd, pipe: reader, drained: make(chan struct{})}
	go func() {
		defer close(p.drained)
		defer logging.Recover(new(error)) // the output then ends early
		_, _ = io.Copy(&p.output, reader) // only the deadline makes it fail
	}()
	return p, nil
}

// wait returns the output once the command has ended, and ends the rest of its group.
func (p *process) wait() string {
	defer closeAll(p.pipe)
	_ = p.cmd.Wait()     // the caller reads ProcessState
	_ = killGroup(p.cmd) // usually nobody is left
	_ = p.pipe.SetReadDeadline(time.Now().Add(drainTime))
	<-p.drained
	return p.output.String()
}

func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*maxOutput {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-maxOutput:]...)
	}
	return len(p), nil
}

// String is text that any database takes: valid UTF-8 with no NUL.
func (t *tail) String() string {
	text := strings.ReplaceAll(strings.ToValidUTF8(string(t.kept), "\uFFFD"), "\x00", "\uFFFD")
	text = text[max(0, len(text)-maxOutput):]
	for text != "" && !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	return text
}
