package submit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"landbot/internal/git"
	"landbot/internal/git/refname"
)

// dirt is how the checkout differs from its HEAD, apart from this epic's evidence.
func (s *submission) dirt(ctx context.Context) (git.Status, error) {
	status, err := s.git.Status(ctx)
	if err != nil {
		return status, err
	}
	own, err := s.ownEvidence(ctx, slices.Concat(status.Changed, status.Untracked, status.Hidden))
	isOwn := func(file string) bool { return own[file] }
	return git.Status{
		Changed:   slices.DeleteFunc(status.Changed, isOwn),
		Untracked: slices.DeleteFunc(status.Untracked, isOwn),
		Hidden:    slices.DeleteFunc(status.Hidden, isOwn),
	}, err
}

// ownEvidence picks the epic's handoff and the run files that the base lacks, also where they are
// in the wrong folder.
func (s *submission) ownEvidence(ctx context.Context, paths []string) (map[string]bool, error) {
	own := map[string]bool{}
	var runs []string
	for _, file := range paths {
		own[file] = s.layout.IsHandoff(file, s.epic) || strings.HasSuffix(file, draftSuffix)
		if s.layout.IsRun(file) && strings.HasPrefix(path.Base(file), "run-") {
			runs = append(runs, file)
		}
	}
	if !slices.ContainsFunc(paths, func(file string) bool { return strings.HasSuffix(file, ".json") }) {
		return own, nil
	}
	landed, err := s.git.Entries(ctx, s.base.tip, runs)
	if err != nil {
		return nil, err
	}
	for _, file := range runs {
		own[file] = own[file] || landed[file].ID == ""
	}
	moves, err := s.misplaced(ctx)
	for from := range moves {
		own[from] = true
	}
	return own, err
}

// requireClean refuses a checkout in which the command would see anything but what is committed.
func (s *submission) requireClean(ctx context.Context) error {
	dirt, err := s.dirt(ctx)
	if err != nil {
		return err
	}
	dirt.Untracked = slices.DeleteFunc(dirt.Untracked, func(file string) bool { return s.isOutput(file) || s.isOwnFile(file) })
	dirty := slices.Concat(dirt.Changed, dirt.Untracked)
	var problems []string
	if len(dirt.Changed) > 0 {
		problems = append(problems, "uncommitted changes in "+listed(dirt.Changed))
	}
	if len(dirt.Untracked) > 0 {
		problems = append(problems, "untracked files, "+listed(dirt.Untracked))
	}
	switch {
	case len(dirty) > 0:
		fix := fmt.Sprintf("Commit what belongs to the work with `%s && git commit -m MESSAGE`, or set it aside with `%s`. Then run submit again.",
			s.gitOn("add -A", dirty), s.gitOn("stash push -u", dirty))
		if len(dirt.Untracked) > 0 {
			fix += " A file that should never be committed can be named in .gitignore or .git/info/exclude."
		}
		return stop{fmt.Sprintf("The working tree is dirty: it has %s. submit tests only what is committed.", strings.Join(problems, "; and ")), fix}
	case len(dirt.Hidden) > 0:
		return stop{fmt.Sprintf("The working tree is dirty: git was told to overlook the uncommitted changes in %s. submit tests only what is committed.", listed(dirt.Hidden)),
			fmt.Sprintf("Run `%s && %s`, and commit or stash them.", s.gitOn("update-index --no-assume-unchanged", dirt.Hidden), s.gitOn("update-index --no-skip-worktree", dirt.Hidden))}
	}
	return nil
}

// isOutput reports whether an untracked file is as the command last left it. One that the worker
// has edited since is work, which the tests must not see uncommitted.
func (s *submission) isOutput(file string) bool {
	written, noted := s.notes.Output[file]
	return noted && written == s.modified(file)
}

// modified is when a file last changed, or zero if it is gone.
func (c *checkout) modified(file string) int64 {
	info, err := c.files.Lstat(file)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// isOwnFile reports whether an untracked file is there for submit's sake: its token, its config,
// or where a shell sends its output.
func (s *submission) isOwnFile(file string) bool {
	info, err := s.files.Stat(file)
	if err != nil {
		return false
	}
	for _, name := range []string{s.Wait.TokenFile, s.configFile()} {
		other, err := os.Stat(name)
		if err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return slices.ContainsFunc([]io.Writer{s.Stdout, s.Stderr, os.Stdout}, func(w io.Writer) bool {
		stream, isFile := w.(*os.File)
		if !isFile {
			return false
		}
		other, err := stream.Stat()
		return err == nil && os.SameFile(info, other)
	})
}

// afterCommand notes the untracked files that the command left, so that they stop no later run.
// It returns why a pass cannot be recorded, if the command changed what it was to test.
func (s *submission) afterCommand(ctx context.Context) error {
	dirt, err := s.dirt(ctx)
	if err != nil {
		return err
	}
	s.notes.Output = map[string]int64{}
	for _, file := range dirt.Untracked {
		s.notes.Output[file] = s.modified(file)
	}
	if err := s.notes.save(); err != nil {
		return err
	}
	ref, refErr := s.git.HeadBranch(ctx)
	head, err := s.git.CommitNamed(ctx, "HEAD")
	changed := slices.Concat(dirt.Changed, dirt.Hidden)
	switch {
	case err != nil || refErr != nil:
		return errors.Join(err, refErr)
	case head != s.head || ref != refname.Heads+s.branch:
		return stop{fmt.Sprintf("HEAD moved from %s on %s while the command ran, so nothing was recorded or pushed.", s.head.Short(), s.branch),
			"See what happened with `git reflog -3`, and run submit again with a command that neither commits nor switches."}
	case len(changed) > 0:
		return stop{fmt.Sprintf("The command changed %s, so it did not test what is committed. Nothing was recorded or pushed.", listed(changed)),
			fmt.Sprintf("If the changes are right, run `%s && git commit -m MESSAGE`, and submit again. If not, undo them with `%s`, and use a command that changes no tracked file.",
				s.gitOn("add -A", changed), s.gitOn("restore --staged --worktree", changed))}
	}
	left := slices.DeleteFunc(slices.Clone(dirt.Untracked), s.isOwnFile)
	if len(left) > 0 {
		s.tell("Leaving out the command's untracked output: %s.", listed(left))
	}
	return nil
}

func setOf(words []string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}
