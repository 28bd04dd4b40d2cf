// Package cache gives each run of a gate its own copy of the cache, so that what one epic's code
// writes reaches no other's run. A copy is kept only if its run passed, and is used again only once
// the tree that it tested is the branch's.
package cache

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/land/sandbox"
)

const (
	mainCopy   = "main"
	passedCopy = "passed-" // and the tree
	runCopy    = "run-"
	// keptPassed is how many copies wait for their tree to land.
	keptPassed = 3
	lockPoll   = 20 * time.Millisecond
)

// Store holds the copies of one repository. Any number of processes may use it at once.
type Store struct{ Dir string }

// Copy is one run's cache.
type Copy struct {
	Dir   string
	store Store
	held  *os.File // the locked folder above Dir, which the run's commands cannot reach
}

// Take copies main's cache. main is the branch's tree.
func (s Store) Take(ctx context.Context, main object.ID) (*Copy, error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, err
	}
	if _, err := os.Lstat(s.passed(main)); err == nil {
		if err := s.promote(ctx, main); err != nil {
			return nil, err
		}
	}
	reading, err := lock(ctx, s.Dir, syscall.LOCK_SH)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reading.Close() }()
	held, err := s.newRun(ctx)
	if err != nil {
		return nil, err
	}
	c := &Copy{Dir: filepath.Join(held.Name(), "cache"), store: s, held: held}
	if err := copyTree(ctx, filepath.Join(s.Dir, mainCopy), c.Dir); err != nil {
		c.Drop()
		return nil, err
	}
	return c, nil
}

// Keep sets the copy aside, as that of a tree which passed. Drop must still follow.
func (c *Copy) Keep(ctx context.Context, tree object.ID) error {
	writing, err := lock(ctx, c.store.Dir, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer func() { _ = writing.Close() }()
	// All that is to go moves into this run's folder, so that nobody waits while it is deleted.
	for _, old := range c.store.spare(tree) {
		_ = os.Rename(filepath.Join(c.store.Dir, old), filepath.Join(c.held.Name(), old))
	}
	_ = os.Chmod(c.Dir, 0o700) // a folder must be writable to be moved
	// Copies are ordered by their time, which must not be a command's choice.
	if folder, err := c.held.Stat(); err == nil {
		_ = os.Chtimes(c.Dir, folder.ModTime(), folder.ModTime())
	}
	return os.Rename(c.Dir, c.store.passed(tree))
}

// Drop deletes the copy, unless it was kept.
func (c *Copy) Drop() {
	sandbox.Remove(c.held.Name())
	_ = c.held.Close()
}

func (s Store) passed(tree object.ID) string { return filepath.Join(s.Dir, passedCopy+string(tree)) }

// promote makes the copy of a tree that has landed main's.
func (s Store) promote(ctx context.Context, main object.ID) error {
	writing, err := lock(ctx, s.Dir, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	trash, err := s.newRun(ctx)
	if err != nil {
		return errors.Join(err, writing.Close())
	}
	defer (&Copy{held: trash}).Drop()
	defer func() { _ = writing.Close() }()
	if _, err := os.Lstat(s.passed(main)); errors.Is(err, fs.ErrNotExist) {
		return nil // another run was quicker
	}
	if err := os.Rename(filepath.Join(s.Dir, mainCopy), filepath.Join(trash.Name(), mainCopy)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(s.passed(main), filepath.Join(s.Dir, mainCopy))
}

// newRun makes a folder that counts as in use while the file is open. The store must be locked.
func (s Store) newRun(ctx context.Context) (*os.File, error) {
	dir, err := os.MkdirTemp(s.Dir, runCopy)
	if err != nil {
		return nil, err
	}
	return lock(ctx, dir, syscall.LOCK_EX)
}

// spare names what must go before a tree's copy is kept: an older one of that tree, the oldest of
// the others, and what a killed process left. The store must be locked against all others.
func (s Store) spare(tree object.ID) []string {
	entries, _ := os.ReadDir(s.Dir)
	var (
		spare   []string
		waiting []fs.FileInfo
	)
	for _, entry := range entries {
		info, err := entry.Info()
		switch name := entry.Name(); {
		case name == passedCopy+string(tree), strings.HasPrefix(name, runCopy) && abandoned(filepath.Join(s.Dir, name)):
			spare = append(spare, name)
		case err == nil && strings.HasPrefix(name, passedCopy):
			waiting = append(waiting, info)
		}
	}
	slices.SortFunc(waiting, func(a, b fs.FileInfo) int { return cmp.Compare(b.ModTime().UnixNano(), a.ModTime().UnixNano()) })
	for _, old := range waiting[min(len(waiting), keptPassed-1):] {
		spare = append(spare, old.Name())
	}
	return spare
}

func abandoned(dir string) bool {
	file, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// lock holds a folder until the file is closed.
func lock(ctx context.Context, dir string, how int) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
		switch {
		case err == nil:
			return file, nil
		case !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil:
			return nil, errors.Join(cmp.Or(ctx.Err(), err), file.Close())
		}
		time.Sleep(lockPoll)
	}
}
