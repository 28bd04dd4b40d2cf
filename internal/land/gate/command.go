package gate

import (
	"context"
	"slices"
	"sync"

	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/logging"
)

// Command runs the gate's command on this machine, in the background.
type Command struct {
	Mirror   *mirror.Mirror
	Shell    Shell
	Command  string
	Finished func() // called when a run ends

	mu   sync.Mutex
	jobs map[object.ID]*job
	wait sync.WaitGroup
}

type job struct {
	stop    context.CancelFunc
	outcome Outcome
}

// Sync starts the runs that have no process, as after a restart, and ends the stale ones.
func (c *Command) Sync(ctx context.Context, running []Run) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for candidate, job := range c.jobs {
		if !slices.ContainsFunc(running, func(run Run) bool { return run.Candidate == candidate }) {
			job.stop()
			delete(c.jobs, candidate)
		}
	}
	for _, run := range running {
		if c.jobs[run.Candidate] == nil {
			c.start(context.WithoutCancel(ctx), run.Candidate)
		}
	}
	return nil
}

func (c *Command) start(ctx context.Context, candidate object.ID) {
	ctx, stop := context.WithCancel(ctx)
	started := &job{stop: stop, outcome: Outcome{Result: Running}}
	if c.jobs == nil {
		c.jobs = map[object.ID]*job{}
	}
	c.jobs[candidate] = started
	repo := c.Mirror.Git()
	c.wait.Go(func() {
		outcome, err := c.test(ctx, repo, candidate)
		if err != nil {
			outcome = Outcome{Result: Inconclusive, What: "The gate's command could not be run", Output: err.Error()}
		}
		c.mu.Lock()
		started.outcome = outcome
		c.mu.Unlock()
		if ctx.Err() == nil {
			c.Finished()
		}
	})
}

func (c *Command) test(ctx context.Context, repo *git.Repo, candidate object.ID) (_ Outcome, err error) {
	defer logging.Recover(&err)
	return c.Shell.test(ctx, repo, candidate, c.Command)
}

// Outcome says how a run's process stands.
func (c *Command) Outcome(_ context.Context, run Run) (Outcome, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if job := c.jobs[run.Candidate]; job != nil {
		return job.outcome, nil
	}
	return Outcome{Result: Running, Unstarted: true}, nil
}

// Confirm has nothing to read: nobody can change what a command's exit was.
func (c *Command) Confirm(_ context.Context, run Run) (Outcome, error) { return run.Outcome, nil }

// Close ends every process and waits until its checkout is gone.
func (c *Command) Close() {
	_ = c.Sync(context.Background(), nil)
	c.wait.Wait()
}
