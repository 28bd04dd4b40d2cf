// Package sandbox runs a worker's code on the host that holds landbot's keys.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"landbot/internal/config"
)

const (
	shell        = "/bin/sh"
	systemPath   = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	probeTimeout = time.Minute
	orDoWithout  = "or set `sandbox: none` to run workers' code unconfined"
	// complaintBytes is how much output an error quotes.
	complaintBytes = 4 << 10
)

// Sandbox runs commands under one set of options. It is safe for concurrent use.
type Sandbox struct {
	options config.Sandbox
	hide    []string
	bwrap   string
}

// Result is how a command ended.
type Result struct {
	Passed   bool
	TimedOut bool
	Log      *Log
}

// New makes sure that commands can be run with these options. The files and folders in hide are
// invisible to them, but for a checkout, cache or mount that lies below such a folder.
func New(options config.Sandbox, hide []string) (*Sandbox, error) {
	s := &Sandbox{options: options, hide: slices.Clone(hide)}
	if options.Cache != "" {
		if err := os.MkdirAll(options.Cache, 0o700); err != nil {
			return nil, fmt.Errorf("sandbox cache: %w", err)
		}
	}
	if options.None {
		return s, nil
	}
	var err error
	if s.bwrap, err = exec.LookPath("bwrap"); err != nil {
		return nil, errors.New("the sandbox needs bubblewrap, and bwrap is not on PATH: " +
			"install it (Linux only; `apt install bubblewrap`), " + orDoWithout)
	}
	if err := s.probe(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Sandbox) probe() error {
	dir, err := os.MkdirTemp("", "landbot-probe-")
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	defer removeScratch(dir)
	if _, err := s.view(dir); err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	passed, output, err := s.confined(ctx, dir, "true")
	if err == nil && !passed {
		err = fmt.Errorf("an empty command failed: %s", output.Tail(complaintBytes))
	}
	if err != nil {
		return fmt.Errorf("bubblewrap does not work here (%w): let this user create user namespaces, %s", err, orDoWithout)
	}
	return nil
}

// Run runs command with sh in dir, which it may write to, and ends whatever it leaves running.
// An error means that the command could not be run or that ctx ended, never that it failed.
func (s *Sandbox) Run(ctx context.Context, dir, command string) (Result, error) {
	limited, run := ctx, s.confined
	if s.options.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, s.options.Timeout)
		defer cancel()
	}
	if s.options.None {
		run = s.unconfined
	}
	passed, output, err := run(limited, dir, command)
	switch {
	case ctx.Err() != nil:
		return Result{}, fmt.Errorf("sandbox: %w", ctx.Err())
	case !passed && limited.Err() != nil:
		return Result{TimedOut: true, Log: cmp.Or(output, &Log{})}, nil // the time may run out before it starts
	case err != nil:
		return Result{}, fmt.Errorf("sandbox: %w", err)
	}
	return Result{Passed: passed, Log: output}, nil
}

// unconfined gives the command only a clean environment and a process group of its own.
func (s *Sandbox) unconfined(ctx context.Context, dir, command string) (passed bool, output *Log, err error) {
	scratch, err := os.MkdirTemp("", "landbot-run-")
	if err != nil {
		return false, nil, err
	}
	defer removeScratch(scratch)
	cmd := groupCommand(ctx, shell, "-c", command)
	cmd.Dir = dir
	env := s.environment(scratch, scratch)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	running, err := start(cmd)
	if err != nil {
		return false, nil, err
	}
	output = running.wait()
	return cmd.ProcessState != nil && cmd.ProcessState.Success(), output, nil
}

// environment takes nothing from landbot's own but PATH, so that a mounted tool is found.
func (s *Sandbox) environment(home, temp string) map[string]string {
	env := map[string]string{
		"PATH": strings.TrimPrefix(os.Getenv("PATH")+":"+systemPath, ":"),
		"HOME": home, "TMPDIR": temp, "LANG": "C.UTF-8", "CI": "true",
	}
	maps.Copy(env, s.options.Env)
	return env
}

// removeScratch also removes read-only folders, such as Go leaves in its module cache. What it
// cannot remove has no bearing on a result.
func removeScratch(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
