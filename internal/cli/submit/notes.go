package submit

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// notes are what submit remembers of a checkout, in its git directory. Losing them loses no work.
// Their file is also the lock that keeps two runs from committing at once.
type notes struct {
	Output     map[string]int64 `json:"output,omitempty"`      // untracked files that the command wrote, and when
	HandoffDir string           `json:"handoff_dir,omitempty"` // as a refusal named it
	RunsDir    string           `json:"runs_dir,omitempty"`

	path string
	file *os.File // nil while the lock is not held
}

func openNotes(gitDir string) (*notes, error) {
	n := &notes{path: filepath.Join(gitDir, "landbot-submit.json")}
	return n, n.hold()
}

// hold takes the lock, and reads the notes.
func (n *notes) hold() error {
	file, err := os.OpenFile(n.path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		_ = file.Close()
		return stop{"Another landbot submit is testing or pushing in this checkout.", "Let it finish, or stop it, and run submit again."}
	}
	// On a file system that has no locks, git's own still guard the branch.
	n.file = file
	content, err := io.ReadAll(file)
	_ = json.Unmarshal(content, n) // new or cut short: there are none
	return err
}

func (n *notes) save() error {
	content, err := json.Marshal(n)
	if err != nil {
		return err
	}
	if _, err := n.file.WriteAt(content, 0); err != nil {
		return err
	}
	return n.file.Truncate(int64(len(content)))
}

func (n *notes) release() {
	if n.file != nil {
		_ = n.file.Close() // every write has been checked
		n.file = nil
	}
}
