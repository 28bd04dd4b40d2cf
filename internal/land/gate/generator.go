package gate

import (
	"context"
	"fmt"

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
		next, outcome, err := g.Shell.rewrite(ctx, repo, tree, step.Command)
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
