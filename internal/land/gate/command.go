package gate

import (
	"context"
	"errors"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
)

const gateCommand = "The gate's command"

// command is the Runner of a gate with a command.
type command struct {
	local
	shell   Shell
	archive Archive
	policy  *config.Gate
}

func newCommand(policy *config.Gate, parts Parts) *command {
	c := &command{shell: parts.Shell, archive: parts.Archive, policy: policy}
	c.local = local{mirror: parts.Mirror, name: gateCommand, work: c.test, finished: parts.Finished}
	return c
}

func (c *command) Sync(ctx context.Context, running []Run) error {
	c.sync(ctx, running)
	return nil
}

func (c *command) Outcome(_ context.Context, run Run) (Outcome, error) {
	return c.read(run).Outcome, nil
}

// Confirm has nothing to read: nobody can change what a command's exit was.
func (c *command) Confirm(_ context.Context, run Run) (Outcome, error) { return run.Outcome, nil }

// test runs the command on a candidate, and stores what it left before anyone sees the outcome.
func (c *command) test(ctx context.Context, repo *git.Repo, run Run) (product, error) {
	left, err := c.execute(ctx, repo, run.Candidate)
	if err != nil {
		return product{}, err
	}
	outcome := left.outcome()
	if outcome.Reported {
		if err := keepReport(ctx, c.archive, run.Candidate, outcome.Report); err != nil {
			outcome = Outcome{Result: Inconclusive, What: "The report of the gate's command could not be stored", Output: err.Error()}
		}
	}
	if outcome.Result != Green {
		outcome.URL = keepLog(ctx, c.archive, left.wholeLog())
	}
	return product{Outcome: outcome}, nil
}

// execute runs the command in a checkout of a commit, which it can also ask git about.
func (c *command) execute(ctx context.Context, repo *git.Repo, commit object.ID) (left remains, err error) {
	checkout, err := repo.CheckOut(ctx, commit, c.shell.Scratch)
	if err != nil {
		return remains{}, err
	}
	defer func() { err = errors.Join(err, checkout.Remove()) }()
	if err := checkout.AddHistory(ctx, commit); err != nil {
		return remains{}, err
	}
	reports := c.policy.Reports
	if !reports.Empty() {
		if err := clearReports(checkout.Dir, reports); err != nil {
			return remains{}, err
		}
	}
	left.Result, err = c.shell.Sandbox.Run(ctx, checkout.Dir, c.policy.Command)
	if err == nil && !reports.Empty() {
		left.report, left.unreadable = readReports(checkout.Dir, reports)
	}
	return left, err
}
