// Package starter is `landbot init`: it writes a first config.
package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"landbot/internal/config"
)

// Write completes s from this checkout, writes it to path, and prints what to do next.
func Write(ctx context.Context, out io.Writer, path string, s config.Starter) error {
	here, err := findCheckout(ctx)
	if err != nil {
		return err
	}
	if err := completeStarter(&s, here); err != nil {
		return err
	}
	// Test runners pass over a folder that starts with a dot, should the config lie in the checkout.
	cache, err := filepath.Abs(filepath.Join(filepath.Dir(path), "landbot-data", ".cache"))
	if err != nil {
		return err
	}
	var projects []project
	if here.mayBe(s.Repo) {
		projects = findProjects(os.DirFS(here.top), thisMachine(ctx, here.top, cache))
	}
	if s.Gated && len(projects) == 0 {
		return fmt.Errorf("--gate found no Go, Python, Node or make project of %s here; run init in its checkout, or leave --gate out", s.Repo)
	}
	s.Proposal = propose(projects)
	text, err := s.Render()
	if err != nil {
		return err
	}
	if err := writeFirstConfig(path, text); err != nil {
		return err
	}
	printFirstSteps(out, path, s, projects)
	return nil
}

func writeFirstConfig(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and init never overwrites; edit it, or name another file with --config", path)
	} else if err != nil {
		return err
	}
	_, err = out.Write(text)
	return errors.Join(err, out.Close())
}
