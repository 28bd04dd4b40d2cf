package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"landbot/internal/logging"
)

// confined runs the command under bubblewrap.
func (s *Sandbox) confined(ctx context.Context, dir, command string) (passed bool, output *Log, err error) {
	arguments, err := s.arguments(dir)
	if err != nil {
		return false, nil, err
	}
	argumentsIn, argumentsOut, err := os.Pipe()
	if err != nil {
		return false, nil, err
	}
	defer closeAll(argumentsIn)
	go func() {
		defer closeAll(argumentsOut)
		defer logging.Recover(new(error))
		// This fails only if bubblewrap is gone, which its missing report shows.
		_, _ = io.WriteString(argumentsOut, strings.Join(arguments, "\x00")+"\x00")
	}()
	reportIn, reportOut, err := os.Pipe()
	if err != nil {
		return false, nil, err
	}
	defer closeAll(reportIn)
	report := followReport(reportIn)

	// The options travel by pipe: the admin's variables must show in no process list.
	cmd := groupCommand(ctx, s.bwrap, "--args", "3", "--json-status-fd", "4", shell, "-c", command)
	cmd.ExtraFiles = []*os.File{argumentsIn, reportOut}
	cmd.Cancel = func() error {
		// The sandbox's init leaves the group a moment before it arranges to die with its parent.
		if pid := <-report.initPID; pid > 0 {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		return killGroup(cmd)
	}
	// To --die-with-parent, the parent is the thread that started the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	running, err := start(cmd)
	closeAll(reportOut)
	if err != nil {
		return false, nil, err
	}
	output = running.wait()
	code, ran := <-report.exitCode
	if !ran {
		return false, output, fmt.Errorf("bwrap ended with %s: %s", cmd.ProcessState, strings.TrimSpace(output.Tail(complaintBytes)))
	}
	return code == 0, output, nil
}

func (s *Sandbox) arguments(dir string) ([]string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	view, err := s.view(dir)
	if err != nil {
		return nil, err
	}
	arguments := []string{"--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent", "--chdir", checkoutInside}
	if s.options.Network {
		arguments = append(arguments, "--share-net")
	}
	for _, m := range view {
		arguments = append(arguments, m.arguments()...)
	}
	arguments = append(arguments, "--remount-ro", "/")
	for name, value := range s.environment(homeInside, tempInside) {
		arguments = append(arguments, "--setenv", name, value)
	}
	if slices.ContainsFunc(arguments, func(argument string) bool { return strings.Contains(argument, "\x00") }) {
		return nil, errors.New("a variable holds a NUL byte")
	}
	return arguments, nil
}

// report is what bubblewrap says about a run. Each channel gives one value, or closes without.
type report struct {
	initPID chan int
	// exitCode comes only if the command was started, which tells its failure from bubblewrap's.
	exitCode chan int
}

func followReport(pipe io.Reader) report {
	r := report{initPID: make(chan int, 1), exitCode: make(chan int, 1)}
	go func() {
		defer close(r.initPID)
		defer close(r.exitCode)
		defer logging.Recover(new(error)) // the missing exit code makes the run an error
		for decoder := json.NewDecoder(pipe); ; {
			var line struct {
				InitPID  *int `json:"child-pid"`
				ExitCode *int `json:"exit-code"`
			}
			switch err := decoder.Decode(&line); {
			case err != nil:
				return
			case line.InitPID != nil:
				r.initPID <- *line.InitPID
			case line.ExitCode != nil:
				r.exitCode <- *line.ExitCode
				return
			}
		}
	}()
	return r
}
