package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// LargeFile is the content behind a Git LFS pointer.
type LargeFile struct {
	Path   string // of the pointer, in the checkout
	Source string // a file that holds the content
	SHA256 string
}

// LargeFileError names a large file that a command changed. Its new content is on no LFS server.
type LargeFileError struct{ Path string }

func (e *LargeFileError) Error() string {
	return fmt.Sprintf("the Git LFS file %q was changed", e.Path)
}

// TrackedByLFS lists those of the paths that the checkout's attribute files give to Git LFS.
func (c *Checkout) TrackedByLFS(ctx context.Context, paths []string) (map[string]bool, error) {
	out, err := c.gitReading(ctx, nulEnded(paths), "check-attr", "--cached", "-z", "--stdin", "filter")
	tracked := map[string]bool{}
	for answer := range slices.Chunk(nulFields(out), 3) {
		if len(answer) == 3 && answer[2] == "lfs" {
			tracked[answer[0]] = true
		}
	}
	return tracked, err
}

// Expand puts content in the place of pointers. Git goes on seeing the pointers, so a command that
// asks it finds the checkout clean.
func (c *Checkout) Expand(ctx context.Context, files []LargeFile) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var paths []string
	for _, file := range files {
		if err := errors.Join(ctx.Err(), overwrite(root, file)); err != nil {
			return err
		}
		paths = append(paths, file.Path)
	}
	c.large = append(c.large, files...)
	_, err = c.gitReading(ctx, nulEnded(paths), "update-index", "--assume-unchanged", "-z", "--stdin")
	return err
}

func overwrite(root *os.Root, file LargeFile) error {
	source, err := os.Open(file.Source)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := root.OpenFile(file.Path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// checkLarge finds the changes that git was told not to look for. No special file may be left.
func (c *Checkout) checkLarge() error {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range c.large {
		if !holds(root, file) {
			return &LargeFileError{Path: file.Path}
		}
	}
	return nil
}

func holds(root *os.Root, file LargeFile) bool {
	content, err := root.Open(file.Path)
	if err != nil {
		return false
	}
	defer func() { _ = content.Close() }()
	now, err := content.Stat()
	was, sourceErr := os.Stat(file.Source)
	if err != nil || sourceErr != nil || now.Size() != was.Size() {
		return false
	}
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == file.SHA256
}

func nulEnded(paths []string) io.Reader {
	var list strings.Builder
	for _, path := range paths {
		list.WriteString(path + "\x00")
	}
	return strings.NewReader(list.String())
}
