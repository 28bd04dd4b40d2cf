package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Setting is one value in a section of git's config. Git gives names in lower case.
type Setting struct{ Name, Value string }

// Settings reads a section of the repository's own config, in order.
func (r *Repo) Settings(ctx context.Context, section string) ([]Setting, error) {
	out, err := r.run(ctx, call{args: []string{"config", "--local", "--includes", "-z", "--list"}})
	var settings []Setting
	for _, entry := range nulFields(out) {
		key, value, _ := strings.Cut(entry, "\n")
		if name, inside := strings.CutPrefix(key, section+"."); inside {
			settings = append(settings, Setting{name, value})
		}
	}
	return settings, err
}

// ReplaceSettings rewrites a section of the repository's config in one step, under git's own lock,
// so that a hook running meanwhile never reads half of it.
func (r *Repo) ReplaceSettings(ctx context.Context, section string, settings []Setting) (err error) {
	gitDir, _, err := r.Folders(ctx)
	if err != nil {
		return err
	}
	path := filepath.Join(gitDir, "config")
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	lock, err := os.OpenFile(path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.Remove(lock.Name())
		}
	}()
	content, readErr := os.ReadFile(path)
	_, writeErr := lock.Write(content)
	if err := errors.Join(readErr, writeErr, lock.Chmod(info.Mode()), lock.Close()); err != nil {
		return err
	}
	// Removing a section that is absent is an error, so a placeholder goes in first.
	edits := [][]string{{"--add", section + ".placeholder", ""}, {"--remove-section", section}}
	for _, setting := range settings {
		edits = append(edits, []string{"--add", "--", section + "." + setting.Name, setting.Value})
	}
	for _, edit := range edits {
		if _, err := r.output(ctx, append([]string{"config", "--file", lock.Name()}, edit...)...); err != nil {
			return err
		}
	}
	return os.Rename(lock.Name(), path)
}
