package gate

import (
	"context"
	"slices"

	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
)

// product is what a run's commands made of its tree.
type product struct {
	Outcome
	tree object.ID // with Green, after a rebuild
}

// local carries out one stage of runs on this machine: their rebuilds, or their tests.
type local struct {
	mirror   *mirror.Mirror
	name     string // of the command, to begin a sentence
	work     func(context.Context, *git.Repo, Run) (product, error)
	finished func()
	jobs     Jobs[object.ID, product] // by candidate
}

// sync starts the runs that have no process, as after a restart, and ends the stale ones.
func (l *local) sync(ctx context.Context, running []Run) {
	l.jobs.Drop(func(candidate object.ID) bool {
		return !slices.ContainsFunc(running, func(run Run) bool { return run.Candidate == candidate })
	})
	for _, run := range running {
		repo := l.mirror.Git()
		l.jobs.Start(ctx, run.Candidate, func(ctx context.Context) (product, error) { return l.carryOut(ctx, repo, run) }, l.finished)
	}
}

func (l *local) carryOut(ctx context.Context, repo *git.Repo, run Run) (product, error) {
	if run.Main == "" { // an earlier release made the run, with main as its candidate's first parent
		candidate, err := repo.ReadCommit(ctx, run.Candidate)
		if err != nil {
			return product{}, err
		}
		run.Main = candidate.Parents[0]
	}
	return l.work(ctx, repo, run)
}

// read says how a run's process stands. A tree that cannot even be checked out gives no verdict,
// and so is set aside in the end; as an error it would fail every pass.
func (l *local) read(run Run) product {
	job := l.jobs.Find(run.Candidate)
	if job == nil || !job.Ended() {
		return product{Outcome: Outcome{Result: Running, Unstarted: job == nil}}
	}
	made, err := job.Result()
	if err != nil {
		return product{Outcome: Outcome{Result: Inconclusive, What: l.name + " could not be run", Output: err.Error()}}
	}
	return made
}
