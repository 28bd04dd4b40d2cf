// Package oneshot is `landbot check` and `landbot land`: it drives the server's own lander over
// lines from the command line, until each has a verdict. It stores only a mirror, logs and flakes.
package oneshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/queue"
	"landbot/internal/report"
)

const (
	// ciPoll is the time between looks at a candidate's checks.
	ciPoll = 2 * time.Second
	// failuresAllowed is how many passes in a row may fail, once a fetch has worked.
	failuresAllowed = 3
	// idleRounds bounds the passes in a row that decide nothing, as when the branch keeps moving.
	idleRounds = 100
)

// Job is one call of check or land.
type Job struct {
	Config *config.Config // without a file, only DataDir is set
	Policy *config.Repo
	Repo   string
	Base   string
	Remote git.Remote // zero: the forge's
	Signer ssh.Signer // nil: only check
	// Checkout, if set, is where check looks for a sha that the remote lacks. land never does.
	Checkout *git.Repo

	Lines      []string
	Heads      []string        // none, one for all lines, or one for each
	User       string          // the pull requests' author, where no forge says so
	Directives []protocol.Line // briefs, grants, approvals and AFTER lines
	Progress   io.Writer       // for the gate
	Terminal   io.Writer       // for progress that overwrites itself, such as git's in a first clone; may be nil
}

// Result is what became of one line.
type Result struct {
	life.Answer
	Err error // it could not be checked; State is then Waiting
}

// Run returns a result for each line, in order.
func Run(ctx context.Context, job Job) []Result {
	r := &run{Job: job, results: make([]Result, len(job.Lines)), finished: make(chan struct{}, 1), unjudged: map[int]int{}, found: map[int]string{}}
	r.began = time.Now()
	lines := r.parse()
	if len(lines) == 0 {
		return r.results
	}
	err := r.drive(ctx, lines)
	for i := range lines {
		if result := &r.results[i]; result.State == life.New || result.State == life.Queued {
			result.State, result.Err = life.Waiting, cmp.Or(err, errors.New("no verdict was reached"))
		}
	}
	return r.results
}

type run struct {
	Job
	results  []Result
	forge    *onForge // nil without a forge
	lander   *land.Lander
	finished chan struct{}
	trials   []queue.Trial  // as last shown
	unjudged map[int]int    // by line, the passes in a row that could not judge it
	found    map[int]string // by line, the branch that nothing named
	began    time.Time
	swept    bool
	annexDir string   // for unpushed commits
	noted    []string // what has been said of those
}

// parse refuses the lines that are no READY, and returns the others by their index.
func (r *run) parse() map[int]protocol.Line {
	lines := map[int]protocol.Line{}
	for i, text := range r.Lines {
		line, err := protocol.ParseLine(text)
		findings := checks.Misspoken(line, "")
		if len(findings) == 0 && (err != nil || line.Verb != protocol.Ready) {
			findings = []checks.Finding{checks.NotReady()}
		}
		r.results[i].Answer = life.Answer{Epic: line.Epic, SHA: line.SHA, Base: r.Base, State: life.Refused, Findings: findings}
		if len(findings) == 0 {
			lines[i], r.results[i].State = line, life.New
		} else if line.Fault != nil && line.SHA == "" {
			r.results[i].SHA = object.ID(line.Fault.Given)
		}
	}
	return lines
}

func (r *run) drive(ctx context.Context, lines map[int]protocol.Line) (err error) {
	if r.forge, err = connectForge(r.Config, r.Policy, r.Repo); err != nil {
		return err
	}
	release, err := r.prepare(ctx, r.Signer != nil)
	if err != nil {
		return err
	}
	defer release()
	failures, idle := 0, 0
	for len(lines) > 0 {
		before := len(lines)
		result, err := r.pass(ctx, lines, failures > 0)
		for _, run := range result.Finished {
			fmt.Fprintln(r.Progress, report.GateRun(run.Question, string(run.Result), run.What))
		}
		r.noteFlakes(result.Flakes)
		idle++
		if len(lines) < before || result.Busy {
			idle = 0
		}
		switch {
		case err != nil:
			failures++
			if r.lander.Mirror.Refs() == nil || failures > failuresAllowed || ctx.Err() != nil {
				return err
			}
			r.wait(ctx)
			continue
		case idle > idleRounds:
			return fmt.Errorf("%s keeps moving", r.Base)
		case result.Again:
		case result.Busy:
			r.wait(ctx)
		default:
			return nil
		}
		failures = 0
	}
	return nil
}

func (r *run) pack(ctx context.Context) {
	r.show("tidying the mirror")
	err := r.lander.Mirror.Pack(ctx)
	r.show("")
	if err != nil && ctx.Err() == nil {
		fmt.Fprintln(r.Progress, "could not pack the mirror:", err)
	}
}

func (r *run) wait(ctx context.Context) {
	r.show(fmt.Sprintf("waiting (%s in all)", time.Since(r.began).Round(time.Second)))
	defer r.show("")
	select {
	case <-ctx.Done():
	case <-r.finished:
	case <-time.After(ciPoll):
	}
}

// pass makes one pass, and takes the lines that it settles out of lines.
func (r *run) pass(ctx context.Context, lines map[int]protocol.Line, afterFailure bool) (land.Result, error) {
	r.show("fetching")
	batch, err := r.batch(ctx, lines)
	r.show("")
	if err != nil {
		return land.Result{}, err
	}
	r.sweep(ctx)
	for at, i := range slices.Sorted(maps.Keys(lines)) {
		batch.Requests[at].Overdue = r.unjudged[i] >= failuresAllowed
	}
	batch.Doing = r.show
	result, err := r.lander.Pass(ctx, batch)
	r.pack(ctx)
	for i := range lines {
		outcome, judged := result.Outcomes[keyOf(i)]
		if !judged {
			continue
		}
		// A line that was judged before may have runs, which one failed read must not cost.
		if outcome.Err != nil && !outcome.SetAside && r.results[i].State != life.New && r.unjudged[i] < failuresAllowed {
			r.unjudged[i]++
			result.Busy = true
			continue
		}
		delete(r.unjudged, i)
		if r.findBranch(i, outcome) {
			result.Again = true
			continue
		}
		if r.settle(&r.results[i], outcome, afterFailure) {
			delete(lines, i)
			result.Again = result.Again || outcome.Err != nil && r.Signer != nil // those behind it are still to be judged
		}
	}
	if testing := slices.ContainsFunc(result.Trials, func(t queue.Trial) bool { return t.Running }); testing && !slices.Equal(result.Trials, r.trials) {
		fmt.Fprintln(r.Progress, report.GateProgress(r.Base, result.Trials))
	}
	r.trials = result.Trials
	return result, err
}
