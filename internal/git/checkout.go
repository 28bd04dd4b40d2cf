package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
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
	root string // holds the index

	nested map[*Checkout]object.ID // its submodules, and the commit of each
	large  []LargeFile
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

// Nest writes a commit of another repository into the empty folder of the submodule at path. The
// result goes when this checkout is removed.
func (c *Checkout) Nest(ctx context.Context, path string, from *Repo, commit object.ID) (*Checkout, error) {
	top, err := filepath.EvalSymlinks(c.Dir)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(top, path)
	resolved, _ := filepath.EvalSymlinks(dir)
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 || resolved != dir || !filepath.IsLocal(path) {
		return nil, fmt.Errorf("%.200q is no empty folder of the checkout", path)
	}
	root, err := os.MkdirTemp(c.root, "nested-")
	if err != nil {
		return nil, err
	}
	inner := &Checkout{Dir: dir, repo: from, root: root}
	if c.nested == nil {
		c.nested = map[*Checkout]object.ID{}
	}
	c.nested[inner] = commit
	_, err = inner.git(ctx, "read-tree", "--reset", "-u", string(commit))
	return inner, err
}

// AddHistory gives the checkout a repository of its own, with the commit as HEAD and its parents,
// for commands that ask git. So it does for each submodule. Call it before any command has run;
// Tree cannot follow it.
func (c *Checkout) AddHistory(ctx context.Context, commit object.ID) error {
	own := Open(c.Dir)
	source, err := filepath.Abs(c.repo.dir)
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--object-format=" + objectFormat(commit)},
		{"fetch", "--quiet", "--depth=2", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules", "--", source, string(commit)},
		{"update-ref", "--no-deref", "HEAD", string(commit)},
	} {
		if err == nil {
			_, err = own.run(ctx, call{args: args, env: c.withoutConfig()})
		}
	}
	for inner, pinned := range c.nested {
		if err == nil {
			err = inner.AddHistory(ctx, pinned)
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
// a regular file, a folder or a link, ignored or not, is a SpecialFileError. Submodules keep their
// commits, and large files their pointers; a change to a large file is a LargeFileError.
func (c *Checkout) Tree(ctx context.Context) (object.ID, error) {
	if err := filepath.WalkDir(c.Dir, c.disarm); err != nil {
		return "", err
	}
	if err := c.checkLarge(); err != nil {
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
	return c.gitReading(ctx, nil, args...)
}

func (c *Checkout) gitReading(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	env := append(c.withoutConfig(), "GIT_WORK_TREE="+c.Dir, "GIT_INDEX_FILE="+filepath.Join(c.root, "index"))
	return c.repo.run(ctx, call{args: args, config: []string{"core.bare=false"}, env: env, stdin: stdin})
}

// withoutConfig hides the machine's config, whose filters a worker's .gitattributes could set off.
func (c *Checkout) withoutConfig() []string {
	return []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + filepath.Join(c.root, "no-config")}
}
