package backup

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"landbot/internal/store"
)

// DatedName names an archive after the moment it was made.
func DatedName(now time.Time) string { return now.UTC().Format("landbot-20060102T150405Z.zip") }

// Write archives the state. It may run beside a server. Until it has succeeded, path is unchanged.
func Write(ctx context.Context, from Location, path string, now time.Time) (Manifest, error) {
	if err := checkReplaceable(path); err != nil {
		return Manifest{}, err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".incomplete-")
	if err != nil {
		return Manifest{}, fmt.Errorf("write %s: %w", path, err)
	}
	defer func() { _, _ = draft.Close(), os.Remove(draft.Name()) }()
	w := &writer{zip: zip.NewWriter(draft), manifest: Manifest{Format: format, Created: now.UTC().Truncate(time.Second), SHA256: map[string]string{}}}
	if err := store.ReadSnapshot(ctx, from.PostgresURL, from.DataDir, w.addTables); err != nil {
		return Manifest{}, err
	}
	if err := w.addFiles(from.DataDir); err != nil {
		return Manifest{}, err
	}
	if err := w.finish(); err != nil {
		return Manifest{}, err
	}
	if err := seal(draft); err != nil {
		return Manifest{}, err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return Manifest{}, err
	}
	return w.manifest, syncFolder(filepath.Dir(path))
}

// checkReplaceable keeps a slip of the hand from destroying the config, a key or the database.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if _, err := readSeal(file, info.Size()); err == nil || info.Size() == 0 {
			return nil
		}
	}
	return fmt.Errorf("%s exists and is not a landbot backup; choose another name", path)
}

type writer struct {
	zip      *zip.Writer
	manifest Manifest
}

func (w *writer) add(name string, fill func(io.Writer) error) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.manifest.Created}
	header.SetMode(0o600)
	member, err := w.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	hash := sha256.New()
	err = fill(io.MultiWriter(member, hash))
	w.manifest.SHA256[name] = hex.EncodeToString(hash.Sum(nil))
	return err
}

func (w *writer) addTables(snapshot store.Snapshot) error {
	w.manifest.Schema, w.manifest.Tables = snapshot.Schema, snapshot.Tables
	for _, table := range snapshot.Tables {
		err := w.add(tableMember(table), func(out io.Writer) error {
			if table.Disposable() {
				return nil
			}
			lines := json.NewEncoder(out)
			return snapshot.Rows(table, func(row store.Row) error {
				w.manifest.Rows++
				return lines.Encode(row)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) addFiles(dataDir string) error {
	for _, name := range keptFiles {
		content, err := os.ReadFile(filepath.Join(dataDir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		w.manifest.Files = append(w.manifest.Files, name)
		if err := w.add(fileMember(name), func(out io.Writer) error { _, err := out.Write(content); return err }); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) finish() error {
	if err := w.add(manifestName, func(out io.Writer) error { return json.NewEncoder(out).Encode(w.manifest) }); err != nil {
		return err
	}
	return errors.Join(w.zip.SetComment(sealPrefix+unsealed), w.zip.Close())
}

// seal reads a draft back as a restore would, and only then marks it complete.
func seal(draft *os.File) error {
	if err := draft.Sync(); err != nil {
		return err
	}
	size, err := draft.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if _, err := readArchive(draft, size); err != nil {
		return fmt.Errorf("the new archive does not read back: %w", err)
	}
	sealAt := size - int64(len(unsealed))
	sum, err := digest(io.NewSectionReader(draft, 0, sealAt))
	if err != nil {
		return err
	}
	if _, err := draft.WriteAt([]byte(sum), sealAt); err != nil {
		return err
	}
	return draft.Sync()
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
