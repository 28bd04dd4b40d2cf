package submit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
	"landbot/internal/protocol/quote"
)

// checkout is the worker's checkout, on a branch.
type checkout struct {
	git    *git.Worktree
	files  *os.Root // no link leads a write out of it
	notes  *notes
	folder string // where the worker stands, from the top; empty there
	branch string
	head   object.ID // moves with each commit that submit makes
	urls   git.OriginURLs
	origin git.Peer
	pushed git.Branches // what origin holds
}

func openCheckout(ctx context.Context, o Options) (c *checkout, err error) {
	c = &checkout{origin: git.Peer{Name: git.Origin}}
	c.git, err = git.OpenWorktree(ctx, o.Dir)
	if failed, ok := errors.AsType[*git.Error](err); ok {
		return nil, stop{fmt.Sprintf("%s is not in a git checkout (%s).", o.Dir, failed.Stderr), "Run submit in the checkout that holds your work."}
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", o.Dir, err)
	}
	if err := c.findBranch(ctx, o.Epic); err != nil {
		return nil, err
	}
	if c.urls, err = c.git.OriginURLs(ctx); err != nil {
		return nil, err
	}
	if c.urls.Push == "" {
		return nil, stop{"This checkout has no remote named origin, so there is nowhere to push.", "Run `git remote add origin URL`, or `git remote rename NAME origin`."}
	}
	dir, err := filepath.EvalSymlinks(o.Dir)
	if err != nil {
		return nil, err
	}
	c.folder = strings.TrimPrefix(strings.TrimPrefix(dir, c.git.Dir()), "/")
	if c.files, err = os.OpenRoot(c.git.Dir()); err != nil {
		return nil, err
	}
	if c.notes, err = openNotes(c.git.GitDir); err != nil {
		return nil, errors.Join(err, c.files.Close())
	}
	return c, nil
}

func (c *checkout) close() {
	c.notes.release()
	_ = c.files.Close() // only a folder's handle
}

func (c *checkout) findBranch(ctx context.Context, epic string) error {
	unfinished := c.git.Unfinished()
	if unfinished != "" {
		return stop{fmt.Sprintf("A git %s is unfinished here.", unfinished),
			fmt.Sprintf("Settle its conflicts, and run `git add -u && git %[1]s --continue`; or give it up with `git %[1]s --abort`.", unfinished)}
	}
	ref, err := c.git.HeadBranch(ctx)
	if err != nil {
		return err
	}
	if c.head, err = c.git.CommitNamed(ctx, "HEAD"); err != nil {
		return err
	}
	c.branch = strings.TrimPrefix(ref, refname.Heads)
	switch {
	case ref == "":
		return stop{"HEAD is detached, so there is no branch to push.", newBranchFix(readControlRoom(c.git.Dir()).prefix, epic)}
	case c.head == "":
		return stop{fmt.Sprintf("The branch %s has no commit yet, so there is nothing to land.", c.branch), "Commit your work with `git add -A && git commit -m MESSAGE`."}
	}
	return nil
}

func newBranchFix(prefix, epic string) string {
	return fmt.Sprintf("Put the work on a branch of its own with `git switch -c %s`, and run submit again.", quote.Shell(prefix+strings.ToLower(epic)))
}

// commit commits files on the branch, as they are in the checkout.
func (c *checkout) commit(ctx context.Context, message string, add, remove []string) error {
	// Once begun, it ends: the index and the branch then agree.
	head, err := c.git.Commit(context.WithoutCancel(ctx), git.Amendment{
		Ref: refname.Heads + c.branch, Parent: c.head, Add: add, Remove: remove, Message: message,
	})
	if err != nil {
		return stop{"The evidence could not be committed: " + err.Error(), "Put that right, and run submit again."}
	}
	c.head = head
	return nil
}

// write replaces a file in one step, so that a crash loses nothing that the worker wrote there.
func (c *checkout) write(path string, content []byte) error {
	draft := path + draftSuffix
	if err := c.files.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := c.files.WriteFile(draft, content, 0o666); err != nil {
		return err
	}
	return c.files.Rename(draft, path)
}

const draftSuffix = ".landbot-draft"

// blob reads a file of a commit.
func (c *checkout) blob(ctx context.Context, id object.ID) (content []byte, err error) {
	err = c.git.ReadObjects(ctx, []object.ID{id}, func(_ object.ID, read []byte) error {
		content = read
		return nil
	})
	return content, err
}

// reaches reports whether a commit, which the checkout need not have, is in tip's history.
func (c *checkout) reaches(ctx context.Context, tip, commit object.ID) (bool, error) {
	known, err := c.git.CommitNamed(ctx, string(commit))
	if err != nil || known == "" {
		return false, err
	}
	return c.git.IsAncestor(ctx, commit, tip)
}
