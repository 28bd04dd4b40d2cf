package replica

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// ErrRunning means that a server is using the state that was asked for.
var ErrRunning = errors.New("another landbot is running")

// Folder is a place for mirrors and checkouts that no other process uses. The claim ends with the
// process, however that ends.
type Folder struct {
	Path string
	lock *os.File
}

// ClaimDataDir claims data_dir itself, and with it the SQLite file.
func ClaimDataDir(dataDir string) (*Folder, error) {
	// A process that was just killed takes a moment to let go.
	for deadline := time.Now().Add(time.Second); ; time.Sleep(50 * time.Millisecond) {
		if folder, err := claim(dataDir); !errors.Is(err, ErrRunning) || time.Now().After(deadline) {
			return folder, err
		}
	}
}

// ClaimFolder claims data_dir or, if another replica has it, the first free folder under it. The
// names are reused, so a restart finds its mirrors.
func ClaimFolder(dataDir string) (*Folder, error) {
	folder, err := claim(dataDir)
	for n := 2; errors.Is(err, ErrRunning); n++ {
		folder, err = claim(filepath.Join(dataDir, "replicas", strconv.Itoa(n)))
	}
	return folder, err
}

func claim(path string) (*Folder, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(path, "landbot.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return &Folder{Path: path, lock: lock}, nil
	}
	_ = lock.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("%w in %s", ErrRunning, path)
	}
	return nil, fmt.Errorf("lock %s: %w", lock.Name(), err)
}

// Release ends the claim.
func (f *Folder) Release() {
	// Closing is not enough: a child between fork and exec shares the descriptor.
	_ = syscall.Flock(int(f.lock.Fd()), syscall.LOCK_UN)
	_ = f.lock.Close()
}
