// Package submit is `landbot submit`: in a worker's checkout it runs the tests, commits the
// evidence, pushes, opens the pull request, says READY and waits for the answer. Each step first
// looks at how things stand, so a second run takes up where the first one stopped.
package submit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/cli/reponame"
	"landbot/internal/git"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

// Stage is how far a submission got.
type Stage string

// The stages at which Run returns without an error.
const (
	Failed Stage = "failed" // the command failed, and nothing was pushed
	Pushed Stage = "pushed" // under Print
	Said   Stage = "said"   // under NoWait: READY stands on the pull request, and has no outcome yet
	Waited Stage = "waited" // until there was an outcome, or the time was up
)

// Result is what became of a submission.
type Result struct {
	Stage  Stage
	Branch string
	URL    string   // of the pull request; empty at Failed and Pushed
	Lines  []string // what was said, or at Pushed is left to say: AFTER, if any, and then READY
	// Answer names the epic and the sha. At Waited it is what await.Run returns, and at Failed a
	// refusal by the run check. Its state is New while landbot has not answered.
	Answer life.Answer
	// Hints say which flag of submit settles a finding.
	Hints []string
}

// submission is the state of one Run.
type submission struct {
	Options
	*checkout
	epic   protocol.EpicID
	target target
	base   base
	layout checks.Layout
}

// Run submits the work. An error means that it could not: its text says why, and what to do.
func Run(ctx context.Context, options Options) (Result, error) {
	if len(options.Command) == 0 || strings.TrimSpace(options.Command[0]) == "" {
		return Result{}, fmt.Errorf("name the command that tests the work, as in `landbot submit %s -- go test ./...`", quote.Shell(options.Epic))
	}
	s, err := begin(ctx, options)
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	result, err := s.run(ctx)
	if failure, ok := errors.AsType[*commandFailure](err); ok {
		return s.result(Failed, life.Answer{Epic: s.epic, SHA: s.head, State: life.Refused, Findings: []checks.Finding{failure.finding()}}), nil
	}
	if err != nil && ctx.Err() != nil {
		return result, errors.New("submit was interrupted. Run the same command again; it takes up where it stopped")
	}
	return result, err
}

func begin(ctx context.Context, options Options) (*submission, error) {
	options, err := options.tidied()
	if err != nil {
		return nil, err
	}
	s := &submission{Options: options, epic: protocol.EpicID(options.Epic)}
	s.checkout, err = openCheckout(ctx, options)
	return s, err
}

func (s *submission) run(ctx context.Context) (Result, error) {
	if !s.Print {
		return s.onForge(ctx)
	}
	if err := s.listOrigin(ctx); err != nil {
		return Result{}, err
	}
	t, err := s.reach(ctx, cmp.Or(reponame.At(s.urls.Fetch), git.Origin), s.origin, "")
	if err != nil {
		return Result{}, err
	}
	if err := s.survey(ctx, t, s.Base); err != nil {
		return Result{}, err
	}
	if err := s.requireWork(ctx); err != nil {
		return Result{}, err
	}
	if err := s.publish(ctx); err != nil {
		return Result{}, err
	}
	result := s.result(Pushed, s.unanswered())
	result.Lines = s.lines("pending")
	return result, nil
}

// publish tests the branch, commits the evidence and pushes.
func (s *submission) publish(ctx context.Context) error {
	for _, step := range []func(context.Context) error{s.requireFastForward, s.tidy, s.record, s.push} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *submission) result(stage Stage, answer life.Answer) Result {
	return Result{Stage: stage, Branch: s.branch, Answer: answer}
}

func (s *submission) unanswered() life.Answer {
	return life.Answer{Epic: s.epic, SHA: s.head, Base: s.base.name, State: life.New}
}

// lines are the protocol lines that ask for the head to land.
func (s *submission) lines(url string) []string {
	ready := fmt.Sprintf("EPIC %s READY %s %s", s.epic, s.head, url)
	if len(s.After) == 0 {
		return []string{ready}
	}
	return []string{afterLine(s.epic, s.After), ready}
}

func afterLine(epic protocol.EpicID, ids []string) string {
	return fmt.Sprintf("EPIC %s AFTER %s", epic, strings.Join(ids, ", "))
}

func (s *submission) tell(format string, args ...any) {
	fmt.Fprintln(s.Progress, quote.OneLine(fmt.Sprintf(format, args...)))
}
