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

	"landbot/internal/config"
	"landbot/internal/land/sandbox/gateway"
)

const (
	shell       = "/bin/sh"
	systemPath  = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	orDoWithout = "or set `sandbox: none` to run workers' code unconfined"
	// complaintBytes is how much output an error quotes.
	complaintBytes = 4 << 10
)

// Sandbox runs commands under one set of options. It is safe for concurrent use.
type Sandbox struct {
	options config.Sandbox
	hide    []string
	bwrap   string
	limiter limiter
}

// Result is how a command ended.
type Result struct {
	Passed   bool
	TimedOut bool
	Reached  string // such as "its limit of 512 processes", where the system tells
	Log      *Log
}

// Place is the folders that a command may write to.
type Place struct {
	Dir   string
	Home  string // empty: a fresh one
	Cache string // shown in place of the options' cache; unconfined, that is not possible
}

// job is one command, and all that is particular to it.
type job struct {
	Place
	command string
	limiter limiter
	gateway *gateway.Gateway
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

// Run runs command with sh in dir, which it may write to, and ends whatever it leaves running.
// An error means that the command could not be run or that ctx ended, never that it failed.
func (s *Sandbox) Run(ctx context.Context, dir, command string) (Result, error) {
	return s.RunIn(ctx, Place{Dir: dir}, command)
}

// RunIn is Run with a home or a cache of the caller's.
func (s *Sandbox) RunIn(ctx context.Context, place Place, command string) (Result, error) {
	return s.run(ctx, job{Place: place, command: command, limiter: s.limiter})
}

// RunOnline is RunIn for a command that reaches what the rules allow, and no more even if the
// options share the network. Its log ends with the connections that it did not get.
func (s *Sandbox) RunOnline(ctx context.Context, place Place, command string, rules gateway.Rules) (Result, error) {
	if s.options.None {
		return s.RunIn(ctx, place, command)
	}
	way, err := gateway.Open(ctx, rules)
	if err != nil {
		return Result{}, fmt.Errorf("sandbox: %w", err)
	}
	result, err := s.run(ctx, job{Place: place, command: command, limiter: s.limiter, gateway: way})
	failures, unopened := way.Close()
	switch {
	case err != nil:
		return Result{}, err
	case unopened != nil && !result.TimedOut:
		return Result{}, fmt.Errorf("sandbox: %w: %s", unopened, strings.TrimSpace(result.Log.Tail(complaintBytes)))
	}
	for _, failure := range failures {
		fmt.Fprintf(result.Log, "[landbot: %s]\n", failure)
	}
	return result, nil
}

func (s *Sandbox) run(ctx context.Context, j job) (Result, error) {
	limited, run := ctx, s.confined
	if s.options.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, s.options.Timeout)
		defer cancel()
	}
	if s.options.None {
		run = s.unconfined
	}
	result, err := run(limited, j)
	switch {
	case ctx.Err() != nil:
		return Result{}, fmt.Errorf("sandbox: %w", ctx.Err())
	case !result.Passed && limited.Err() != nil:
		return Result{TimedOut: true, Log: cmp.Or(result.Log, &Log{})}, nil // the time may run out before it starts
	case err != nil:
		return Result{}, fmt.Errorf("sandbox: %w", err)
	}
	return result, nil
}

// unconfined gives the command only a clean environment and a process group of its own.
func (s *Sandbox) unconfined(ctx context.Context, j job) (Result, error) {
	scratch, err := os.MkdirTemp("", "landbot-run-")
	if err != nil {
		return Result{}, err
	}
	defer Remove(scratch)
	cmd := groupCommand(ctx, shell, "-c", j.command)
	cmd.Dir = j.Dir
	env := s.environment(cmp.Or(j.Home, scratch), scratch)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	running, err := start(cmd)
	if err != nil {
		return Result{}, err
	}
	output := running.wait()
	return Result{Passed: cmd.ProcessState != nil && cmd.ProcessState.Success(), Log: output}, nil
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

// Remove deletes what commands wrote, also read-only folders, such as Go leaves in its module cache.
// What it cannot remove has no bearing on a result.
func Remove(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
