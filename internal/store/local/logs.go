package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"landbot/internal/store/runlog"
)

// KeepLog writes a run's output to a new file, and returns its absolute path.
func (f Folder) KeepLog(text string, now time.Time) (path string, err error) {
	err = f.write(func() error {
		if err := f.pruneLogs(now.Add(-runlog.Lifetime), runlog.Room-int64(max(len(text), runlog.LeastSize))); err != nil {
			return err
		}
		file, err := os.CreateTemp(f.path, now.UTC().Format("20060102T150405Z")+"-*.log")
		if err != nil {
			return err
		}
		path = file.Name()
		_, err = file.WriteString(text)
		return errors.Join(err, file.Close())
	})
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// pruneLogs drops those written before a time, and the oldest until the rest fit into room.
func (f Folder) pruneLogs(before time.Time, room int64) error {
	names, err := fs.Glob(os.DirFS(f.path), "*Z-*.log") // sorted, and so the oldest first
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(names) {
		path := filepath.Join(f.path, name)
		info, err := os.Lstat(path)
		if err != nil {
			return err
		}
		room -= max(info.Size(), runlog.LeastSize)
		if room >= 0 && !info.ModTime().Before(before) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
