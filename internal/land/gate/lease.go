package gate

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// leaseLife is how long the lease of a killed `land` is kept. By then its candidates go by age.
const leaseLife = 7 * 24 * time.Hour

var leasedFolder = regexp.MustCompile(`^(.+)\+([a-z2-7]{8})$`)

// Lease is a folder of candidate branches that one `land` has to itself. The process locks a file
// for as long as it lives, so others with the same data_dir can tell when it was killed.
type Lease struct {
	Folder string
	file   *os.File
}

// NewLease takes a new folder for candidates on a branch.
func NewLease(dataDir, branch string, now time.Time) (*Lease, error) {
	dir, token := leaseDir(dataDir), strings.ToLower(rand.Text()[:8])
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	dropOldLeases(dir, now)
	// data_dir may lie in a checkout, whose status must stay clean.
	if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, token), os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Lease{Folder: branch + "+" + token, file: file}, nil
}

// End gives the folder up. If branches are left in it, the file stays, to tell the next sweep.
func (l *Lease) End(emptied bool) {
	if emptied {
		_ = os.Remove(l.file.Name())
	}
	_ = l.file.Close()
}

func leaseDir(dataDir string) string { return filepath.Join(dataDir, "leases") }

func splitLease(folder string) (base, token string, leased bool) {
	match := leasedFolder.FindStringSubmatch(folder)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// leaseHeld reports whether a process holds the lease, and whether this data_dir knows it at all.
func leaseHeld(dataDir, token string) (held, found bool) {
	file, err := os.Open(filepath.Join(leaseDir(dataDir), token))
	if err != nil {
		return false, false
	}
	defer func() { _ = file.Close() }()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil, true
}

// dropOldLeases ignores errors: a file that stays costs nothing but its name.
func dropOldLeases(dir string, now time.Time) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && now.Sub(info.ModTime()) > leaseLife {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
