package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/forge"
	"landbot/internal/git"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
)

// CheckReader says how required checks stand on a commit.
type CheckReader interface {
	// Checks may answer from what it read earlier.
	Checks(ctx context.Context, commit object.ID, required []ci.Required) ([]ci.Result, error)
	// Recheck answers from what the forge says now.
	Recheck(ctx context.Context, commit object.ID, required []ci.Required) ([]ci.Result, error)
}

// Candidates runs the forge's CI, by pushing unsigned commits to branches under landbot/.
type Candidates struct {
	Mirror   *mirror.Mirror
	Folder   string // the branches are landbot/<Folder>/<candidate>; nobody else uses it
	Reader   CheckReader
	Required []ci.Required
	Timeout  time.Duration
	Now      func() time.Time
	Pushes   int // how many may carry one step's candidates side by side

	tidier   tidier
	lastRead map[object.ID][]ci.Result // by candidate, for describe
}

const (
	candidateRefs   = mirror.Heads + "landbot/"
	candidateDigits = 12
	// leastPerPush is how many candidates make a further push worth its own cost.
	leastPerPush = 3
)

var candidateName = regexp.MustCompile(fmt.Sprintf("^[0-9a-f]{%d}$", candidateDigits))

// namedAfter reports whether a branch has the name that a candidate at this commit would have.
func namedAfter(name string, commit object.ID) bool {
	return candidateName.MatchString(name) && strings.HasPrefix(string(commit), name)
}

// SampleCandidate is a name like those of the candidates for a branch.
func SampleCandidate(branch string) string {
	return strings.TrimPrefix(candidateRefs, mirror.Heads) + folderOf(branch) + "/" + strings.Repeat("0", candidateDigits)
}

func (c *Candidates) ref(run Run) string {
	return candidateRefs + c.Folder + "/" + string(run.Candidate[:candidateDigits])
}

// Sync pushes the candidates that are missing and deletes the stale ones. Deletions go in a push
// of their own, since a remote may decline them. That is no error here: Gate.Untidy reports it.
func (c *Candidates) Sync(ctx context.Context, running []Run) error {
	wanted, stale := map[string]object.ID{}, map[string]object.ID{}
	for _, run := range running {
		wanted[c.ref(run)] = run.Candidate
	}
	c.tidier.settle(wanted, c.Now())
	for ref, commit := range c.Mirror.Refs() {
		name, ours := strings.CutPrefix(ref, candidateRefs+c.Folder+"/")
		if ours && namedAfter(name, commit) && wanted[ref] == "" {
			stale[ref] = ""
		}
	}
	missing := slices.DeleteFunc(slices.Clone(running), c.pushed)
	maps.DeleteFunc(c.lastRead, func(candidate object.ID, _ []ci.Result) bool {
		return !slices.ContainsFunc(running, func(run Run) bool { return run.Candidate == candidate })
	})
	if err := c.publish(ctx, missing); err != nil {
		return err
	}
	c.tidier.delete(ctx, stale, len(running) > 0, len(missing) > 0, c.Now())
	return nil
}

// publish pushes candidates, and names what only an admin can take out of their way. Neighbours share
// a push, so that a short prefix waits for no push of the long ones.
func (c *Candidates) publish(ctx context.Context, runs []Run) error {
	pushes := max(1, min(c.Pushes, len(runs)/leastPerPush))
	var shares []map[string]object.ID
	for i, run := range runs {
		if branch, found := InTheWay(c.Mirror.Refs(), c.ref(run)); found {
			return checks.BranchInTheWay(branch)
		}
		if i*pushes/len(runs) == len(shares) {
			shares = append(shares, map[string]object.ID{})
		}
		shares[len(shares)-1][c.ref(run)] = run.Candidate
	}
	err := c.Mirror.PublishApart(ctx, shares)
	if rejected, is := errors.AsType[*git.RejectedError](err); is && !rejected.Passing {
		return checks.CandidateDeclined(rejected.Reason)
	}
	return err
}

// InTheWay finds a branch that has the name of a folder above a candidate's ref. Git cannot keep both.
func InTheWay(refs map[string]object.ID, candidate string) (branch string, found bool) {
	for folder := path.Dir(candidate); strings.HasPrefix(folder, mirror.Heads); folder = path.Dir(folder) {
		if refs[folder] != "" {
			return strings.TrimPrefix(folder, mirror.Heads), true
		}
	}
	return "", false
}

func (c *Candidates) pushed(run Run) bool { return c.Mirror.Refs()[c.ref(run)] == run.Candidate }

// Outcome reads the checks on the candidate's own sha, whatever its branch now holds.
func (c *Candidates) Outcome(ctx context.Context, run Run) (Outcome, error) {
	age, err := c.age(ctx, run)
	if err != nil {
		return Outcome{}, err
	}
	read, waited := c.Reader.Checks, min(age, c.Now().Sub(run.Begun()))
	if waited >= c.Timeout {
		read = c.Reader.Recheck // a time-out must not rest on an old answer
	}
	results, err := read(ctx, run.Candidate, c.Required)
	reported := slices.ContainsFunc(results, func(result ci.Result) bool { return result.State != ci.Missing })
	unseen := errors.Is(err, forge.ErrNotFound) || err == nil && !reported
	switch {
	case unseen && !c.pushed(run) && age >= c.Timeout:
		return Outcome{Result: Inconclusive, Unstarted: true, What: fmt.Sprintf("The candidate could not be pushed within %s", c.Timeout)}, nil
	case unseen && !c.pushed(run):
		return Outcome{Result: Running, Unstarted: true}, nil
	case err != nil:
		return Outcome{}, err
	}
	if c.lastRead == nil {
		c.lastRead = map[object.ID][]ci.Result{}
	}
	c.lastRead[run.Candidate] = results
	return timedOutcome(results, run.CheckStarts, c.Now(), waited, c.Timeout), nil
}

// age is how long a run has had its candidate. One that came after a rebuild is younger than the
// run, which matters only once the run is as old as the time-out.
func (c *Candidates) age(ctx context.Context, run Run) (time.Duration, error) {
	if age := c.Now().Sub(run.Started); age < c.Timeout {
		return age, nil
	}
	candidate, err := c.Mirror.Git().ReadCommit(ctx, run.Candidate)
	return c.Now().Sub(candidate.Time), err
}

// Confirm reads a green candidate's checks again. Checks that are being run again get the whole
// time-out anew.
func (c *Candidates) Confirm(ctx context.Context, run Run) (Outcome, error) {
	results, err := c.Reader.Recheck(ctx, run.Candidate, c.Required)
	switch {
	case errors.Is(err, forge.ErrNotFound) && !c.pushed(run) && c.Now().Sub(run.Ended) >= c.Timeout:
		// A forge may clear away a commit that no branch holds, and then never answers for it again.
		return Outcome{Result: Inconclusive, What: "The forge no longer has the candidate"}, nil
	case err != nil:
		return Outcome{}, err
	}
	return timedOutcome(results, nil, c.Now(), 0, c.Timeout), nil
}
