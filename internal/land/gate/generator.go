package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/git/supply"
)

const regenerateCommand = "A regenerate command"

// Generator rebuilds generated files.
type Generator struct {
	Shell   Shell
	Steps   []config.Regenerate
	Archive Archive // takes the log of a command that fails; may be nil
	// Main is the commit of the branch. Without it, checkouts lack submodules and LFS files.
	Main object.ID
}

// Rebuild runs each step on the result of the one before, and returns the last tree. A step that
// fails, or changes a path that is not its own, makes the outcome red.
func (g *Generator) Rebuild(ctx context.Context, repo *git.Repo, tree object.ID) (object.ID, Outcome, error) {
	for _, step := range g.Steps {
		next, outcome, err := g.apply(ctx, repo, tree, step)
		if err != nil || outcome.Result != Green {
			return "", outcome, err
		}
		changes, err := repo.Diff(ctx, tree, next)
		if err != nil {
			return "", Outcome{}, err
		}
		for _, change := range changes {
			if !step.Paths.Match(change.Path) {
				return "", Outcome{Result: Red, What: fmt.Sprintf("%s changed %.200q, outside its paths,", regenerateCommand, change.Path)}, nil
			}
		}
		tree = next
	}
	return tree, Outcome{Result: Green}, nil
}

func (g *Generator) apply(ctx context.Context, repo *git.Repo, tree object.ID, step config.Regenerate) (_ object.ID, _ Outcome, err error) {
	w, err := g.Shell.open(ctx, repo, tree, g.Main)
	if outcome, found := unsupplied(err); found {
		return "", outcome, nil
	} else if err != nil {
		return "", Outcome{}, err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	return g.rewrite(ctx, w, step.Command, len(w.gaps) > 0 && holds(ctx, repo, g.Main, tree))
}

// rewrite runs a command on a checkout and, if it passes, returns the tree that it leaves.
func (g *Generator) rewrite(ctx context.Context, w *workspace, command string, onMain bool) (object.ID, Outcome, error) {
	result, err := g.Shell.Sandbox.RunIn(ctx, w.Place, command)
	if err != nil {
		return "", Outcome{}, err
	}
	outcome := explain(exitOutcome(regenerateCommand, result), result.Log, w.gaps, onMain)
	if outcome.Result != Green {
		if g.Archive != nil {
			outcome.URL = keepLog(ctx, g.Archive, result.Log)
		}
		return "", outcome, nil
	}
	tree, err := w.checkout.Tree(ctx)
	if special, left := errors.AsType[*git.SpecialFileError](err); left {
		return "", Outcome{Result: Red, What: fmt.Sprintf("%s left %.200q, which git cannot store,", regenerateCommand, special.Path)}, nil
	}
	if large, changed := errors.AsType[*git.LargeFileError](err); changed {
		return "", Outcome{Result: Red, What: fmt.Sprintf("%s changed %.200q, a Git LFS file that landbot cannot upload,", regenerateCommand, large.Path)}, nil
	}
	return tree, outcome, err
}

// Unreproduced lists those of the paths whose content in a commit is not what the commands make
// of the commit, when they start from base's copies. Such a file holds work that a rebuild would lose.
func (g *Generator) Unreproduced(ctx context.Context, repo *git.Repo, commit, base object.ID, paths []string) (_ []string, err error) {
	present, err := repo.Entries(ctx, commit, paths)
	if err != nil || len(present) < len(paths) {
		return paths, err // the other side renamed one, so the commit has nothing to compare
	}
	w, err := g.Shell.open(ctx, repo, commit, g.Main)
	if _, bad := errors.AsType[*supply.Fault](err); bad {
		return paths, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	if err := w.checkout.Restore(ctx, base, paths); err != nil {
		return nil, err
	}
	tree := base
	for _, step := range g.Steps {
		if !slices.ContainsFunc(paths, step.Paths.Match) {
			continue
		}
		var outcome Outcome
		tree, outcome, err = g.rewrite(ctx, w, step.Command, false)
		if err != nil || outcome.Result != Green {
			return paths, err
		}
	}
	made, err := repo.Entries(ctx, tree, paths)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return made[path] == present[path] }), err
}
