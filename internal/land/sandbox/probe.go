package sandbox

import (
	"context"
	"fmt"
	"os"
	"time"

	"landbot/internal/land/sandbox/gateway"
)

const probeTimeout = time.Minute

func (s *Sandbox) probe() error {
	dir, err := os.MkdirTemp("", "landbot-probe-")
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	defer Remove(dir)
	empty := job{Place: Place{Dir: dir}, command: "true"}
	if _, err := s.view(empty); err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	if err := passes(s.confined(ctx, empty)); err != nil {
		return fmt.Errorf("bubblewrap does not work here (%w): let this user create user namespaces, %s", err, orDoWithout)
	}
	s.limiter = s.findLimiter(ctx, dir)
	if s.options.Memory+s.options.Processes == 0 {
		return nil
	}
	if err := passes(s.confined(ctx, job{Place: empty.Place, command: empty.command, limiter: s.limiter})); err != nil {
		return fmt.Errorf("no command runs under gate.memory and gate.processes (%w): raise them, or take them out", err)
	}
	return nil
}

// ProbeOnline makes sure that RunOnline works.
func (s *Sandbox) ProbeOnline(rules gateway.Rules) error {
	dir, err := os.MkdirTemp("", "landbot-probe-")
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	defer Remove(dir)
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	unhurried := *s
	unhurried.options.Timeout = 0
	return passes(unhurried.RunOnline(ctx, Place{Dir: dir}, "true", rules))
}

func passes(result Result, err error) error {
	if err == nil && !result.Passed {
		return fmt.Errorf("an empty command failed: %s", result.Log.Tail(complaintBytes))
	}
	return err
}
