package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"landbot/internal/logging"
)

// confined runs the command under bubblewrap.
func (s *Sandbox) confined(ctx context.Context, j job) (result Result, err error) {
	arguments, err := s.arguments(j)
	if err != nil {
		return Result{}, err
	}
	argumentsIn, argumentsOut, err := os.Pipe()
	if err != nil {
		return Result{}, err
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
		return Result{}, err
	}
	defer closeAll(reportIn, reportOut)
	report := followReport(reportIn)
	// The sandbox starts the command only once this pipe is closed, and so under its limits.
	holdIn, holdOut, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer closeAll(holdIn, holdOut)

	command, inherited := []string{shell, "-c", j.command}, []*os.File{argumentsIn, reportOut, holdIn}
	if j.gateway != nil {
		command, inherited = j.gateway.Command(command...), append(inherited, j.gateway.Inner) // as gateway.Descriptor
	}
	// The options travel by pipe: the admin's variables must show in no process list.
	cmd := groupCommand(ctx, s.bwrap, append([]string{"--args", "3", "--json-status-fd", "4", "--block-fd", "5"}, command...)...)
	cmd.ExtraFiles = inherited
	initPID := sync.OnceValue(func() int { return <-report.initPID })
	cmd.Cancel = func() error {
		// The sandbox's init leaves the group a moment before it arranges to die with its parent.
		if pid := initPID(); pid > 0 {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		return killGroup(cmd)
	}
	// To --die-with-parent, the parent is the thread that started the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	running, err := start(cmd)
	closeAll(inherited...)
	if err != nil {
		return Result{}, err
	}
	limits := restraint{limiter: j.limiter}
	if pid := initPID(); pid > 0 {
		if err = limits.apply(pid); err != nil {
			_ = cmd.Cancel()
			err = fmt.Errorf("its limits could not be set: %w", err)
		}
	}
	closeAll(holdOut)
	result = Result{Log: running.wait(), Reached: limits.release()}
	code, ran := <-report.exitCode
	if !ran || err != nil {
		return result, errors.Join(err, fmt.Errorf("bwrap ended with %s: %s", cmd.ProcessState, strings.TrimSpace(result.Log.Tail(complaintBytes))))
	}
	result.Passed = code == 0
	return result, nil
}

func (s *Sandbox) arguments(j job) ([]string, error) {
	view, err := s.view(j)
	if err != nil {
		return nil, err
	}
	arguments := []string{"--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent", "--chdir", checkoutInside}
	if s.options.Network && j.gateway == nil {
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
