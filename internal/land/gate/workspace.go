package gate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/git/supply"
	"landbot/internal/land/gate/cache"
	"landbot/internal/land/sandbox"
)

// mostGapsTold is how many of a checkout's gaps a log names.
const mostGapsTold = 5

// workspace is all that the commands of one run may write to.
type workspace struct {
	sandbox.Place
	checkout *git.Checkout
	gaps     []supply.Gap
	cache    *cache.Copy // nil where runs share the cache, or there is none
	own      []string    // further folders, which go with it
}

// open checks out a commit or tree that is to land on the commit main. Without main, or before For,
// the checkout lacks submodules and LFS files.
func (s Shell) open(ctx context.Context, repo *git.Repo, tree, main object.ID) (*workspace, error) {
	checkout, err := repo.CheckOut(ctx, tree, s.Scratch)
	if err != nil {
		return nil, err
	}
	w := &workspace{Place: sandbox.Place{Dir: checkout.Dir}, checkout: checkout}
	if main != "" && s.supplier != nil {
		err = s.furnish(ctx, w, repo, tree, main)
	} else if s.copies != "" {
		w.Cache, err = w.newFolder(s.Scratch) // never the folder that holds the copies
	}
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

func (s Shell) furnish(ctx context.Context, w *workspace, repo *git.Repo, tree, main object.ID) (err error) {
	ctx, cancel := context.WithTimeout(ctx, max(s.policy.Sandbox.Timeout, leastSupplyTime))
	defer cancel()
	w.gaps, err = s.supplier.Fill(ctx, w.checkout, repo, tree, main)
	if err != nil || s.copies == "" {
		return err
	}
	branch, err := repo.ReadCommit(ctx, main)
	if err != nil {
		return err
	}
	remote, err := s.supplier.Remote(ctx)
	if err != nil {
		return err
	}
	// One entry of the config may serve many repositories, and two entries may name one cache.
	name := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q", remote.URL, s.policy.Branches)))
	if w.cache, err = (cache.Store{Dir: filepath.Join(s.copies, name)}).Take(ctx, branch.Tree); err == nil {
		w.Cache = w.cache.Dir
	}
	return err
}

func (w *workspace) newFolder(parent string) (string, error) {
	dir, err := os.MkdirTemp(parent, "folder-")
	if err != nil {
		return "", err
	}
	w.own = append(w.own, dir)
	return filepath.Abs(dir)
}

func (w *workspace) close() error {
	if w.cache != nil {
		w.cache.Drop()
	}
	for _, dir := range w.own {
		sandbox.Remove(dir)
	}
	return w.checkout.Remove()
}

// holds reports whether a commit is known to have this tree.
func holds(ctx context.Context, repo *git.Repo, commit, tree object.ID) bool {
	read, err := repo.ReadCommit(ctx, commit)
	return err == nil && read.Tree == tree
}

// unsupplied is the outcome of a run whose checkout could not be filled, if err says so.
func unsupplied(err error) (Outcome, bool) {
	if fault, found := errors.AsType[*supply.Fault](err); found {
		return Outcome{Result: Red, What: fmt.Sprintf("landbot could not check out %s (%s)", fault.What, fault.Why)}, true
	}
	if outage, found := errors.AsType[*supply.Outage](err); found {
		return Outcome{Result: Inconclusive, What: "landbot could not fetch " + outage.What, Output: outage.Err.Error()}, true
	}
	return Outcome{}, false
}

// explain adds to a failure what its checkout lacked, which may be the cause. On main itself no
// worker's change is, so there it says what an admin can do.
func explain(outcome Outcome, log *sandbox.Log, gaps []supply.Gap, onMain bool) Outcome {
	if outcome.Result != Red || len(gaps) == 0 {
		return outcome
	}
	var lines strings.Builder
	for _, gap := range gaps[:min(len(gaps), mostGapsTold)] {
		fmt.Fprintf(&lines, "\n[landbot: the checkout lacked %s: %s]", gap.What, gap.Why)
	}
	if len(gaps) > mostGapsTold {
		fmt.Fprintf(&lines, "\n[landbot: and %d more]", len(gaps)-mostGapsTold)
	}
	fmt.Fprintln(log, lines.String())
	outcome.Output += lines.String()
	if onMain {
		outcome.What = fmt.Sprintf("%s without %s (%s; if it is needed, an admin must %s)", outcome.What, gaps[0].What, gaps[0].Why, gaps[0].Mend)
	}
	return outcome
}
