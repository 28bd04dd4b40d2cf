// Package local keeps in files what `landbot land`, which has no database, must not lose: the logs
// of failed runs, and flakes. Several processes may use one folder at once.
package local

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Folder is where those files are.
type Folder struct{ path string }

// In is the folder under a data_dir. It is made when something is first written.
func In(dataDir string) Folder { return Folder{filepath.Join(dataDir, "failed-runs")} }

// write runs change while no other process or goroutine changes the folder.
func (f Folder) write(change func() error) (err error) {
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return err
	}
	lock, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	// data_dir may lie in a checkout, whose status must stay clean.
	if err := os.WriteFile(filepath.Join(f.path, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return err
	}
	return change()
}
