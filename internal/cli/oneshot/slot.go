package oneshot

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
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
			return s, nil
		}
		s.release()
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, err
		}
	}
}

func (s *slot) mirrorDir() string  { return filepath.Join(s.dir, "mirror.git") }
func (s *slot) scratchDir() string { return filepath.Join(s.dir, "checkouts") }
func (s *slot) annexDir() string   { return filepath.Join(s.dir, "unpushed.git") }
func (s *slot) release()           { _ = s.lock.Close() }
