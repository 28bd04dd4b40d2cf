package oneshot

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// slot is a folder for one remote that one process has to itself. The first free one is taken,
// so a lone user always finds a warm mirror, and nobody waits for another's gate.
type slot struct {
	dir  string
	lock *os.File
}

func claimSlot(dataDir, remote string) (*slot, error) {
	for n := 0; ; n++ {
		dir := filepath.Join(dataDir, "remotes", fmt.Sprintf("%.8x-%d", sha256.Sum256([]byte(remote)), n))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		lock, err := os.Open(dir)
		if err != nil {
			return nil, err
		}
		s := &slot{dir: dir, lock: lock}
		if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			// data_dir may lie in a checkout, whose status must stay clean.
			err = errors.Join(os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600), os.RemoveAll(s.scratchDir()), os.RemoveAll(s.annexDir()))
		}
		if err == nil {
			emptyUnusedSlots(filepath.Dir(dir))
			return s, nil
		}
		s.release()
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, err
		}
	}
}

// slotLife is how long a slot's mirror outlasts its last use.
const slotLife = 30 * 24 * time.Hour

// emptyUnusedSlots leaves their folders, which another process may be about to lock. It ignores
// errors: what stays is tried again by the next command.
func emptyUnusedSlots(parent string) {
	slots, _ := os.ReadDir(parent)
	for _, entry := range slots {
		dir := filepath.Join(parent, entry.Name())
		claimed, err := os.Stat(filepath.Join(dir, ".gitignore")) // each claim writes it
		if err == nil && time.Since(claimed.ModTime()) > slotLife {
			emptyIfFree(dir)
		}
	}
}

func emptyIfFree(dir string) {
	lock, err := os.Open(dir)
	if err != nil {
		return
	}
	defer func() { _ = lock.Close() }()
	if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return
	}
	contents, _ := lock.Readdirnames(0)
	for _, name := range contents {
		_ = os.RemoveAll(filepath.Join(dir, name))
	}
}

func (s *slot) mirrorDir() string  { return filepath.Join(s.dir, "mirror.git") }
func (s *slot) scratchDir() string { return filepath.Join(s.dir, "checkouts") }
func (s *slot) annexDir() string   { return filepath.Join(s.dir, "unpushed.git") }
func (s *slot) release()           { _ = s.lock.Close() }
