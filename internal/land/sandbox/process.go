package sandbox

import (
	"context"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"landbot/internal/logging"
)

// drainTime bounds the wait for output that a process outside the group still holds open.
const drainTime = 2 * time.Second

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
	output  Log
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
func (p *process) wait() *Log {
	defer closeAll(p.pipe)
	_ = p.cmd.Wait()     // the caller reads ProcessState
	_ = killGroup(p.cmd) // usually nobody is left
	_ = p.pipe.SetReadDeadline(time.Now().Add(drainTime))
	<-p.drained
	return &p.output
}

func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}
