package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"landbot/internal/store"
	"landbot/internal/store/replica"
)

// Restored says what a restore did.
type Restored struct {
	Manifest
	SetAside []string // the new paths of the keys and tokens that it replaced
}

// Restore puts an archive in place of the state, wholly or not at all. Only force lets it replace
// state that exists.
func Restore(ctx context.Context, path string, to Location, force bool) (Restored, error) {
	file, err := os.Open(path)
	if err != nil {
		return Restored{}, err
	}
	defer func() { _ = file.Close() }()
	a, err := openSealed(file)
	if err != nil {
		return Restored{}, fmt.Errorf("cannot restore %s: %w", path, err)
	}
	release, err := excludeServers(ctx, to)
	if errors.Is(err, replica.ErrRunning) {
		return Restored{}, fmt.Errorf("%w: stop it, and every replica, before a restore", err)
	}
	if err != nil {
		return Restored{}, err
	}
	defer release()
	files, err := a.changedFiles(to.DataDir)
	if err != nil {
		return Restored{}, err
	}
	if err := checkVacant(ctx, to, files); err != nil && !force {
		return Restored{}, fmt.Errorf("%w; to replace it, run again with --force", err)
	}
	// All that can go wrong with the archive's content goes wrong here, away from the real state.
	stage := filepath.Join(to.DataDir, ".restoring")
	if err := os.RemoveAll(stage); err != nil {
		return Restored{}, err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	if err := store.Rebuild(ctx, stage, a.snapshot()); err != nil {
		return Restored{}, fmt.Errorf("cannot restore %s: %w", path, err)
	}
	setAside, err := install(ctx, stage, to, files)
	return Restored{Manifest: a.Manifest, SetAside: setAside}, err
}

func excludeServers(ctx context.Context, to Location) (release func(), err error) {
	folder, err := replica.ClaimDataDir(to.DataDir)
	if err != nil {
		return nil, err
	}
	if to.PostgresURL == "" {
		return folder.Release, nil
	}
	admit, err := replica.Exclude(ctx, to.PostgresURL)
	if err != nil {
		folder.Release()
		return nil, err
	}
	return func() { admit(); folder.Release() }, nil
}

// changedFile is one of the archive's files that data_dir lacks, or holds otherwise.
type changedFile struct {
	name     string
	content  []byte
	replaces bool
}

func (a *archive) changedFiles(dataDir string) ([]changedFile, error) {
	var files []changedFile
	for _, name := range a.Files {
		content, err := fs.ReadFile(a.members, fileMember(name))
		if err != nil {
			return nil, err
		}
		present, err := os.ReadFile(filepath.Join(dataDir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if !bytes.Equal(present, content) {
			files = append(files, changedFile{name, content, err == nil})
		}
	}
	return files, nil
}

func checkVacant(ctx context.Context, to Location, files []changedFile) error {
	err := store.ReadSnapshot(ctx, to.PostgresURL, to.DataDir, func(snapshot store.Snapshot) error {
		for _, table := range snapshot.Tables {
			if err := snapshot.Rows(table, func(store.Row) error { return errors.New("the database already holds state") }); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, store.ErrNoDatabase) {
		return err
	}
	for _, file := range files {
		if file.replaces {
			return fmt.Errorf("%s differs from the archive's", filepath.Join(to.DataDir, file.name))
		}
	}
	return nil
}

// install moves the files into place, and then the database in one step. A failure moves them back.
func install(ctx context.Context, stage string, to Location, files []changedFile) (setAside []string, err error) {
	var done moves
	defer func() {
		if err != nil {
			err = errors.Join(err, done.undo())
		}
	}()
	for _, file := range files {
		staged, target := filepath.Join(stage, file.name), filepath.Join(to.DataDir, file.name)
		if err := writeSynced(staged, file.content); err != nil {
			return nil, err
		}
		if file.replaces {
			// A key may have signed landings since the backup, so it is never destroyed.
			aside := freeName(target + ".replaced")
			if err := done.move(target, aside); err != nil {
				return nil, err
			}
			setAside = append(setAside, aside)
		}
		if err := done.move(staged, target); err != nil {
			return nil, err
		}
	}
	if err := syncFolder(to.DataDir); err != nil {
		return nil, err
	}
	if to.PostgresURL != "" {
		return setAside, store.Import(ctx, to.PostgresURL, stage)
	}
	// checkVacant has emptied a sound database's log. A broken one's must not be replayed into the new.
	database := store.SQLitePath(to.DataDir)
	for _, suffix := range []string{"-wal", "-shm"} {
		if err := done.move(database+suffix, filepath.Join(stage, "old"+suffix)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if err := os.Rename(store.SQLitePath(stage), database); err != nil {
		return nil, err
	}
	done = nil
	return setAside, syncFolder(to.DataDir)
}

type moves []struct{ from, to string }

func (m *moves) move(from, to string) error {
	err := os.Rename(from, to)
	if err == nil {
		*m = append(*m, struct{ from, to string }{from, to})
	}
	return err
}

func (m moves) undo() (err error) {
	for _, moved := range slices.Backward(m) {
		err = errors.Join(err, os.Rename(moved.to, moved.from))
	}
	return err
}

func freeName(stem string) string {
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s-%d", stem, n)
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}

func writeSynced(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}
