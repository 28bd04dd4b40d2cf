package gate

import (
	"context"
	"errors"
	"fmt"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
)

const (
	gateCommand = "The gate's command"
	gateSetup   = "The gate's setup"
	siftedNote  = "\n[landbot: the checkout lacked the files under gate.ignore, and handoff and run files]"
)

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
func (c *command) test(ctx context.Context, repo *git.Repo, run Run) (_ product, err error) {
	if run.Whole != "" { // it is compared with main as sifted, which is its candidate's parent
		candidate, err := repo.ReadCommit(ctx, run.Candidate)
		if err != nil {
			return product{}, err
		}
		run.Main = candidate.Parents[0]
	}
	w, err := c.shell.open(ctx, repo, run.Candidate, run.Main)
	if outcome, found := unsupplied(err); found {
		return product{Outcome: outcome}, nil
	} else if err != nil {
		return product{}, err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	left, err := c.execute(ctx, w, run.Candidate)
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
		log := left.wholeLog()
		outcome = explain(outcome, log, w.gaps, len(w.gaps) > 0 && holds(ctx, repo, run.Main, run.Tree))
		if outcome.Result == Red && run.Whole != "" {
			fmt.Fprintln(log, siftedNote)
			outcome.Output += siftedNote
		}
		outcome.URL = keepLog(ctx, c.archive, log)
	} else if w.cache != nil {
		_ = w.cache.Keep(ctx, run.Tested) // without it, later runs only download more
	}
	return product{Outcome: outcome}, nil
}

// execute runs the setup and the command in a checkout of a commit, which they can also ask git about.
func (c *command) execute(ctx context.Context, w *workspace, commit object.ID) (left remains, err error) {
	if err := w.checkout.AddHistory(ctx, commit); err != nil {
		return remains{}, err
	}
	if c.policy.Setup != "" {
		// They share a home, where most tools keep what they download.
		if w.Home, err = w.newFolder(c.shell.Scratch); err != nil {
			return remains{}, err
		}
		result, err := c.shell.Sandbox.RunOnline(ctx, w.Place, c.policy.Setup, c.shell.online)
		if err != nil || !result.Passed {
			return remains{Result: result, inSetup: true}, err
		}
	}
	reports := c.policy.Reports
	if !reports.Empty() {
		if err := clearReports(w.Dir, reports); err != nil {
			return remains{}, err
		}
	}
	left.Result, err = c.shell.Sandbox.RunIn(ctx, w.Place, c.policy.Command)
	if err == nil && !reports.Empty() {
		left.report, left.unreadable = readReports(w.Dir, reports)
	}
	return left, err
}
