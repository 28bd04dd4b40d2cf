package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/land/sandbox"
)

// outputTail is how much of a command's output a run keeps.
const outputTail = 8 << 10

// Shell runs a command on a commit's files, in a throwaway checkout in the sandbox.
type Shell struct {
	Sandbox *sandbox.Sandbox
	Scratch string // the folder for checkouts
}

// test runs a command on a commit, which it can also ask git about.
func (s Shell) test(ctx context.Context, repo *git.Repo, commit object.ID, command string) (_ Outcome, err error) {
	checkout, err := repo.CheckOut(ctx, commit, s.Scratch)
	if err != nil {
		return Outcome{}, err
	}
	defer func() { err = errors.Join(err, checkout.Remove()) }()
	if err := checkout.AddHistory(ctx, commit); err != nil {
		return Outcome{}, err
	}
	return s.run(ctx, checkout, "The gate's command", command)
}

// rewrite runs a regenerate command on a checkout and, if it passes, returns the tree that it leaves.
func (s Shell) rewrite(ctx context.Context, checkout *git.Checkout, command string) (object.ID, Outcome, error) {
	outcome, err := s.run(ctx, checkout, "A regenerate command", command)
	if err != nil || outcome.Result != Green {
		return "", outcome, err
	}
	tree, err := checkout.Tree(ctx)
	if special, left := errors.AsType[*git.SpecialFileError](err); left {
		return "", Outcome{Result: Red, What: fmt.Sprintf("A regenerate command left %.200q, which git cannot store,", special.Path)}, nil
	}
	return tree, outcome, err
}

func (s Shell) run(ctx context.Context, checkout *git.Checkout, name, command string) (Outcome, error) {
	result, err := s.Sandbox.Run(ctx, checkout.Dir, command)
	if err != nil {
		return Outcome{}, err
	}
	output := strings.ToValidUTF8(result.Output[max(0, len(result.Output)-outputTail):], "")
	switch {
	case result.Passed:
		return Outcome{Result: Green}, nil
	case result.TimedOut:
		return Outcome{Result: Red, TimedOut: true, What: name + " timed out", Output: output}, nil
	}
	return Outcome{Result: Red, What: name + " failed", Output: output}, nil
}
