package gate

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
)

// CheckReader says how required checks stand on a commit.
type CheckReader interface {
	Checks(ctx context.Context, commit object.ID, required []ci.Required) ([]ci.Result, error)
}

// Candidates runs the forge's CI, by pushing unsigned commits to branches under landbot/.
type Candidates struct {
	Mirror   *mirror.Mirror
	Folder   string // the branches are landbot/<Folder>/<candidate>; nobody else uses it
	Reader   CheckReader
	Required []ci.Required
	Timeout  time.Duration
	Now      func() time.Time
}

const (
	candidateDigits = 12
	// fewRefs is how many deletions may share a push with new candidates. Gitea starts a process
	// for each ref, so more would keep those waiting.
	fewRefs = 4
)

var candidateName = regexp.MustCompile(fmt.Sprintf("^[0-9a-f]{%d}$", candidateDigits))

// Sync pushes the candidates that are missing and deletes the stale ones.
func (c *Candidates) Sync(ctx context.Context, running []Run) error {
	prefix := mirror.Heads + "landbot/" + c.Folder + "/"
	stale, missing := map[string]object.ID{}, map[string]object.ID{}
	for ref := range c.Mirror.Refs() {
		if name, ours := strings.CutPrefix(ref, prefix); ours && candidateName.MatchString(name) {
			stale[ref] = ""
		}
	}
	for _, run := range running {
		ref := prefix + string(run.Candidate[:candidateDigits])
		delete(stale, ref)
		if c.Mirror.Refs()[ref] != run.Candidate {
			missing[ref] = run.Candidate
		}
	}
	if len(stale) > fewRefs {
		if err := c.Mirror.Publish(ctx, missing); err != nil {
			return err
		}
		return c.Mirror.Publish(ctx, stale)
	}
	maps.Copy(missing, stale)
	return c.Mirror.Publish(ctx, missing)
}

// Outcome reads the checks on the candidate's own sha, whatever its branch now holds.
func (c *Candidates) Outcome(ctx context.Context, run Run) (Outcome, error) {
	results, err := c.Reader.Checks(ctx, run.Candidate, c.Required)
	if err != nil {
		return Outcome{}, err
	}
	return CIOutcome(results, c.Now().Sub(run.Started), c.Timeout), nil
}

// CIOutcome says what checks amount to after they have had so long to finish.
func CIOutcome(results []ci.Result, waited, timeout time.Duration) Outcome {
	worst := ci.Worst(results)
	outcome := func(result Result, what string) Outcome {
		return Outcome{Result: result, What: fmt.Sprintf("The check %s %s", worst.Name, what), URL: worst.URL}
	}
	switch {
	case worst.State == ci.Success:
		return Outcome{Result: Green}
	case worst.State == ci.Failure:
		return outcome(Red, "failed")
	case worst.State == ci.Errored:
		return outcome(Inconclusive, "ended in an error")
	case worst.State == ci.Skipped:
		return outcome(Inconclusive, "was skipped")
	case waited >= timeout:
		return outcome(Inconclusive, fmt.Sprintf("timed out after %s", timeout))
	}
	return Outcome{Result: Running}
}
