package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"landbot/internal/store/flakes"
)

func (f Folder) flakesPath() string { return filepath.Join(f.path, "flakes.json") }

// Flakes reads each repository's flakes, by its name in lower case.
func (f Folder) Flakes() (byRepo map[string][]flakes.Flake, err error) {
	content, err := os.ReadFile(f.flakesPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(content, &byRepo); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); delete it to count afresh", f.flakesPath(), err)
	}
	return byRepo, nil
}

// AddFlakes counts sightings. The file is replaced whole, so a reader needs no lock.
func (f Folder) AddFlakes(repo string, seen []flakes.Flake, now time.Time) error {
	return f.write(func() error {
		kept, err := f.Flakes()
		if err != nil {
			return err
		}
		byRepo := map[string][]flakes.Flake{strings.ToLower(repo): seen}
		for name, list := range kept {
			byRepo[name] = append(byRepo[name], list...)
		}
		for name, list := range byRepo {
			byRepo[name] = flakes.Sum(now, list)
		}
		draft, err := os.Create(f.flakesPath() + ".new")
		if err != nil {
			return err
		}
		if err := errors.Join(json.NewEncoder(draft).Encode(byRepo), draft.Sync(), draft.Close()); err != nil {
			return err
		}
		return os.Rename(draft.Name(), f.flakesPath())
	})
}
