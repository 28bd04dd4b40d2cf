package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
)

// Generator rebuilds generated files.
type Generator struct {
	Shell Shell
	Steps []config.Regenerate
}

// Rebuild runs each step on the result of the one before, and returns the last tree. A step that
// fails, or changes a path that is not its own, makes the tip red.
func (g *Generator) Rebuild(ctx context.Context, repo *git.Repo, tip Tip) (object.ID, Outcome, error) {
	tree := tip.Tree
	for _, step := range g.Steps {
		next, outcome, err := g.apply(ctx, repo, tree, step)
		if err != nil && ctx.Err() == nil {
			// A tree that cannot even be checked out must be set aside, not fail every pass.
			outcome, err = Outcome{Result: Inconclusive, What: "A regenerate command could not be run", Output: err.Error()}, nil
		}
		if err != nil || outcome.Result != Green {
			return tip.Tree, outcome, err
		}
		changes, err := repo.Diff(ctx, tree, next)
		if err != nil {
			return "", Outcome{}, err
		}
		for _, change := range changes {
			if !step.Paths.Match(change.Path) {
				what := fmt.Sprintf("A regenerate command changed %.200q, outside its paths,", change.Path)
				return tip.Tree, Outcome{Result: Red, What: what}, nil
			}
		}
		tree = next
	}
	return tree, Outcome{Result: Green}, nil
}

func (g *Generator) apply(ctx context.Context, repo *git.Repo, tree object.ID, step config.Regenerate) (_ object.ID, _ Outcome, err error) {
	checkout, err := repo.CheckOut(ctx, tree, g.Shell.Scratch)
	if err != nil {
		return "", Outcome{}, err
	}
	defer func() { err = errors.Join(err, checkout.Remove()) }()
	return g.Shell.rewrite(ctx, checkout, step.Command)
}

// Unreproduced lists those of the paths whose content in a commit is not what the commands make
// of the commit, when they start from base's copies. Such a file holds work that a rebuild would lose.
func (g *Generator) Unreproduced(ctx context.Context, repo *git.Repo, commit, base object.ID, paths []string) (_ []string, err error) {
	present, err := repo.Entries(ctx, commit, paths)
	if err != nil || len(present) < len(paths) {
		return paths, err // the other side renamed one, so the commit has nothing to compare
	}
	checkout, err := repo.CheckOut(ctx, commit, g.Shell.Scratch)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, checkout.Remove()) }()
	if err := checkout.Restore(ctx, base, paths); err != nil {
		return nil, err
	}
	tree := base
	for _, step := range g.Steps {
		if !slices.ContainsFunc(paths, step.Paths.Match) {
			continue
		}
		var outcome Outcome
		tree, outcome, err = g.Shell.rewrite(ctx, checkout, step.Command)
		if err != nil || outcome.Result != Green {
			return paths, err
		}
	}
	made, err := repo.Entries(ctx, tree, paths)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return made[path] == present[path] }), err
}
