package git

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"landbot/internal/object"
)

// Checkout is a throwaway copy of a commit's files. Its index lies outside Dir and it has no
// .git, so nothing that a command writes into Dir can configure the git that reads it back.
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

// Tree stores the files as they are now, leaving out new ones that .gitignore names.
func (c *Checkout) Tree(ctx context.Context) (object.ID, error) {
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

// git ignores the machine's config, whose filters a worker's .gitattributes could set off.
func (c *Checkout) git(ctx context.Context, args ...string) ([]byte, error) {
	return c.repo.run(ctx, call{args: args, config: []string{"core.bare=false"}, env: []string{
		"GIT_WORK_TREE=" + c.Dir, "GIT_INDEX_FILE=" + filepath.Join(c.root, "index"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + filepath.Join(c.root, "no-config"),
	}})
}
