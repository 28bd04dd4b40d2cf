package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"landbot/internal/git/object"
)

// Checkout is a throwaway copy of a commit's files. It is read back through the mirror and an
// index outside Dir, so that nothing a command writes into Dir can configure that git.
type Checkout struct {
	Dir  string
	repo *Repo
	root string
}

// CheckOut writes a commit's files to a new folder under parent.
func (r *Repo) CheckOut(ctx context.Context, commit object.ID, parent string) (*Checkout, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp(parent, "checkout-")
	if err != nil {
		return nil, err
	}
	c := &Checkout{Dir: filepath.Join(root, "work"), repo: r, root: root}
	if err = os.Mkdir(c.Dir, 0o755); err == nil {
		_, err = c.git(ctx, "read-tree", "--reset", "-u", string(commit))
	}
	if err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

// AddHistory gives the checkout a repository of its own, with the commit as HEAD and its parents,
// for commands that ask git. Call it before any has run; Tree cannot follow it.
func (c *Checkout) AddHistory(ctx context.Context, commit object.ID) error {
	own := Open(c.Dir)
	source, err := filepath.Abs(c.repo.dir)
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--object-format=" + objectFormat(commit)},
		{"fetch", "--quiet", "--depth=2", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--", source, string(commit)},
		{"update-ref", "--no-deref", "HEAD", string(commit)},
	} {
		if err == nil {
			_, err = own.run(ctx, call{args: args, env: c.withoutConfig()})
		}
	}
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(c.root, "index"), filepath.Join(c.Dir, ".git", "index"))
}

// Restore gives paths the content that they have in another commit, and removes those that it
// lacks. They are dated long ago, so that a tool like make does not take them to be up to date.
func (c *Checkout) Restore(ctx context.Context, from object.ID, paths []string) error {
	_, err := c.git(ctx, append([]string{"restore", "--quiet", "--worktree", "--source=" + string(from), "--"}, paths...)...)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	longAgo := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, path := range paths {
		_ = root.Chtimes(path, longAgo, longAgo) // it may be gone, or a link that leads nowhere
	}
	return root.Close()
}

// SpecialFileError names a file in a checkout that git cannot store, and might wait on for ever.
type SpecialFileError struct{ Path string }

func (e *SpecialFileError) Error() string {
	return fmt.Sprintf("%q is a kind of file that git cannot store", e.Path)
}

// disarm is a fs.WalkDirFunc that makes one entry safe for git to read.
func (c *Checkout) disarm(path string, entry fs.DirEntry, err error) error {
	if err != nil {
		return err
	}
	// Of the files that git reads for itself, .gitmodules is the one whose link it follows.
	harmlessLink := entry.Type() == fs.ModeSymlink && !strings.EqualFold(entry.Name(), ".gitmodules")
	if !entry.Type().IsRegular() && !entry.IsDir() && !harmlessLink {
		return &SpecialFileError{Path: strings.TrimPrefix(path, c.Dir+string(filepath.Separator))}
	}
	if !strings.EqualFold(entry.Name(), ".git") {
		return nil
	}
	// Git would run in a submodule's folder, under the config that a command planted there.
	if err := os.RemoveAll(path); err != nil || !entry.IsDir() {
		return err
	}
	return fs.SkipDir
}

// Tree stores the files as they are now, leaving out new ones that .gitignore names. Anything but
// a regular file, a folder or a link, ignored or not, is a SpecialFileError.
func (c *Checkout) Tree(ctx context.Context) (object.ID, error) {
	if err := filepath.WalkDir(c.Dir, c.disarm); err != nil {
		return "", err
	}
	if _, err := c.git(ctx, "add", "--all"); err != nil {
		return "", err
	}
	out, err := c.git(ctx, "write-tree")
	return object.ID(bytes.TrimSpace(out)), err
}

// Remove deletes the checkout, also the folders that a command left read-only.
func (c *Checkout) Remove() error {
	_ = filepath.WalkDir(c.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(c.root)
}

func (c *Checkout) git(ctx context.Context, args ...string) ([]byte, error) {
	env := append(c.withoutConfig(), "GIT_WORK_TREE="+c.Dir, "GIT_INDEX_FILE="+filepath.Join(c.root, "index"))
	return c.repo.run(ctx, call{args: args, config: []string{"core.bare=false"}, env: env})
}

// withoutConfig hides the machine's config, whose filters a worker's .gitattributes could set off.
func (c *Checkout) withoutConfig() []string {
	return []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + filepath.Join(c.root, "no-config")}
}
