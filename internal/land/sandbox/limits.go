package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
)

// Limit says how far one of the config's limits holds on this machine.
type Limit struct {
	Key    string // in the config, under gate
	Set    bool
	Holds  bool   // as it was set: for a whole command
	Detail string // for people: what holds, and why not more
}

// limiter is the means by which commands are limited here.
type limiter struct {
	memory, processes int64
	cgroups           string // the folder in which each run gets a cgroup
	noCgroups         error  // why there is none
	noProcessLimit    error  // why an rlimit cannot stand in for it
}

// Limits says which limits hold for this process's commands. Another process, such as one that a
// shell starts beside the service, may have other means.
func (s *Sandbox) Limits() []Limit {
	l := s.limiter
	memory, processes := Limit{Key: "memory", Set: l.memory > 0}, Limit{Key: "processes", Set: l.processes > 0}
	size := humanize.IBytes(uint64(l.memory))
	switch {
	case !memory.Set:
		memory.Detail = "memory is not limited, since gate.memory is not set"
	case l.cgroups != "":
		memory.Holds, memory.Detail = true, fmt.Sprintf("a command gets %s of memory, by a cgroup", size)
	default:
		memory.Detail = fmt.Sprintf("each process gets %s of memory, but a command as a whole is not limited, since %v", size, l.noCgroups)
	}
	switch {
	case !processes.Set:
		processes.Detail = "processes are not limited, since gate.processes is not set"
	case l.cgroups != "":
		processes.Holds, processes.Detail = true, fmt.Sprintf("a command gets %d processes and threads, by a cgroup", l.processes)
	case l.noProcessLimit == nil:
		processes.Holds, processes.Detail = true, fmt.Sprintf("a command gets %d processes and threads, by an rlimit", l.processes)
	default:
		processes.Detail = fmt.Sprintf("processes are not limited, since %v, and %v", l.noCgroups, l.noProcessLimit)
	}
	return []Limit{memory, processes}
}

// findLimiter looks for the means, if there are limits. dir is an empty folder.
func (s *Sandbox) findLimiter(ctx context.Context, dir string) limiter {
	l := limiter{memory: s.options.Memory, processes: s.options.Processes}
	if l.memory+l.processes == 0 {
		return l
	}
	l.cgroups, l.noCgroups = delegatedCgroup()
	if l.noCgroups != nil && l.processes > 0 {
		l.noProcessLimit = s.tryProcessLimit(ctx, dir)
	}
	return l
}

// tryProcessLimit has a sandbox of two processes start a third, with room for it and without.
func (s *Sandbox) tryProcessLimit(ctx context.Context, dir string) error {
	forks := func(room int64) bool {
		result, err := s.confined(ctx, job{Place: Place{Dir: dir}, command: "exec timeout 60 true", limiter: limiter{processes: room}})
		return err == nil && result.Passed
	}
	switch {
	case !forks(4):
		return errors.New("an rlimit here would count landbot's own processes too, as before Linux 5.14")
	case forks(2):
		return errors.New("an rlimit does not bind this user, as it never binds root")
	}
	return nil
}

// restraint limits one command.
type restraint struct {
	limiter
	cgroup string
}

// apply limits a sandbox's first process, which has started no other yet.
func (r *restraint) apply(pid int) (err error) {
	switch {
	case r.cgroups != "":
	case r.noProcessLimit != nil:
		return setRlimits(pid, r.memory, 0)
	default:
		return setRlimits(pid, r.memory, r.processes)
	}
	if r.cgroup, err = os.MkdirTemp(r.cgroups, runCgroups); err != nil {
		return err
	}
	return confine(r.cgroup, pid, r.memory, r.processes)
}

// release, after the command's end, names the limit that it ran into, if that is known.
func (r *restraint) release() (reached string) {
	if r.cgroup == "" {
		return ""
	}
	defer removeCgroup(r.cgroup)
	switch {
	case happened(r.cgroup, "memory.events", "oom"):
		return fmt.Sprintf("its limit of %s of memory", humanize.IBytes(uint64(r.memory)))
	case happened(r.cgroup, "pids.events", "max"):
		return fmt.Sprintf("its limit of %d processes", r.processes)
	}
	return ""
}
