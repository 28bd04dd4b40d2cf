package submit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"landbot/internal/cli/submit/evidence"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

const recordSubject = "Record the run and handoff of "

// draft is the epic's evidence as the worker has it, committed or not.
type draft struct {
	path      string // of the handoff
	content   []byte // empty if there is none
	handoff   protocol.Handoff
	runs      []string             // those that it lists which exist and are this epic's
	pending   []string             // of these files, the ones that differ from HEAD's
	committed map[string]git.Entry // HEAD's JSON files
}

// record runs the command, and commits the evidence that it passed.
func (s *submission) record(ctx context.Context) error {
	run := evidence.Run{Epic: s.epic, Head: s.head, Command: s.shownCommand(), Folder: s.folder, Results: s.Results}
	// What is wrong with the worker's handoff is said before the tests take their time.
	d, err := s.readDraft(ctx)
	if err == nil {
		_, err = s.handoff(d, run)
	}
	if err != nil {
		return err
	}
	if run.Took, err = s.test(ctx); err != nil {
		return err
	}
	if d, err = s.readDraft(ctx); err != nil {
		return err
	}
	// The sha then stays, and with it any approval, review and CI result.
	recorded, err := s.isRecorded(ctx, d, run)
	if err != nil || recorded {
		return err
	}
	return s.commitEvidence(ctx, d, run)
}

func (s *submission) shownCommand() string {
	return evidence.Shown(s.command(), os.Environ(), func(word string) bool {
		return word != "" && !filepath.IsAbs(word) && s.exists(path.Join(s.folder, word))
	})
}

func (s *submission) handoff(d draft, run evidence.Run) ([]byte, error) {
	content, err := evidence.Handoff(d.content, evidence.Claim{Epic: s.epic, Branch: s.branch, Profile: s.Profile, Runs: append([]string{}, d.runs...), Run: run})
	if err != nil {
		return nil, stop{fmt.Sprintf("%s cannot be made ready: %v.", d.path, err), "Correct that in the file, and run submit again. You need not commit it."}
	}
	return content, nil
}

func (s *submission) commitEvidence(ctx context.Context, d draft, run evidence.Run) error {
	landed, err := s.git.Files(ctx, s.base.tip, ".json")
	if err != nil {
		return err
	}
	id := run.NewID(func(id string) bool {
		file := s.layout.RunPath(id)
		return landed[file].ID != "" || d.committed[file].ID != "" || s.exists(file)
	})
	d.runs = append(d.runs, id)
	handoff, err := s.handoff(d, run)
	if err != nil {
		return err
	}
	file, err := run.File(id)
	if err != nil {
		return err
	}
	if err := errors.Join(s.write(s.layout.RunPath(id), file), s.write(d.path, handoff)); err != nil {
		return stop{"The evidence could not be written: " + err.Error(), "Put that right, and run submit again."}
	}
	message := fmt.Sprintf("%s%s\n\nThe command passed at %s.\n", recordSubject, s.epic, run.Head)
	if err := s.commit(ctx, message, append(d.pending, d.path, s.layout.RunPath(id)), nil); err != nil {
		return err
	}
	s.tell("Committed %s and %s.", d.path, s.layout.RunPath(id))
	return nil
}

// isRecorded reports whether HEAD already holds valid evidence of this very run, on the same code.
func (s *submission) isRecorded(ctx context.Context, d draft, run evidence.Run) (bool, error) {
	h := d.handoff
	_, problems := protocol.ParseHandoff(d.content)
	if len(d.pending) > 0 || len(problems) > 0 || len(d.runs) == 0 || !h.Epic.Is(s.epic) || h.Branch != s.branch ||
		h.Status != "ready" || h.Lane.Verdict != "passed" || s.Profile != "" && s.Profile != h.Profile {
		return false, nil
	}
	run.Head = h.Lane.Head
	content, err := s.current(ctx, d, s.layout.RunPath(d.runs[len(d.runs)-1]))
	if err != nil || !run.IsIn(content) {
		return false, err
	}
	reached, err := s.reaches(ctx, s.head, run.Head)
	if err != nil || !reached {
		return false, err
	}
	since, err := s.git.Diff(ctx, run.Head, s.head)
	return !slices.ContainsFunc(since, func(c object.Change) bool { return !s.layout.IsEvidence(c.Path, s.epic) }), err
}

func (s *submission) readDraft(ctx context.Context) (d draft, err error) {
	if d.committed, err = s.git.Files(ctx, s.head, ".json"); err != nil {
		return d, err
	}
	if d.path, err = s.handoffPath(ctx, d); err != nil {
		return d, err
	}
	status, err := s.git.Status(ctx)
	if err != nil {
		return d, err
	}
	changed := setOf(slices.Concat(status.Changed, status.Hidden))
	read := func(file string) ([]byte, error) {
		if changed[file] && !s.exists(file) {
			return nil, nil // the worker deleted it
		}
		return s.current(ctx, d, file)
	}
	if d.content, err = read(d.path); err != nil {
		return d, err
	}
	handoff, _ := protocol.ParseHandoff(d.content)
	if handoff != nil {
		d.handoff = *handoff
	}
	files := []string{d.path}
	for _, id := range d.handoff.Runs {
		content, err := read(s.layout.RunPath(id))
		if err != nil {
			return d, err
		}
		run, unread := protocol.ParseRun(content)
		if unread == nil && (run.Epic == "" || run.Epic.Is(s.epic)) && !slices.Contains(d.runs, id) {
			d.runs, files = append(d.runs, id), append(files, s.layout.RunPath(id))
		}
	}
	d.pending = slices.DeleteFunc(files, func(file string) bool { return !changed[file] && d.committed[file].ID != "" })
	return d, nil
}

// current reads a file from the checkout or, since a sparse one may lack it, from HEAD. It is
// empty if neither has it.
func (s *submission) current(ctx context.Context, d draft, file string) ([]byte, error) {
	content, err := s.files.ReadFile(file)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return content, err
	case d.committed[file].ID == "":
		return nil, nil
	}
	return s.blob(ctx, d.committed[file].ID)
}

// handoffPath keeps the spelling that the handoff has, so that no twin in another letter case is made.
func (s *submission) handoffPath(ctx context.Context, d draft) (string, error) {
	// First the one that the work changes, as landbot reads it.
	paths, err := s.touched(ctx)
	paths = append(slices.DeleteFunc(paths, func(file string) bool { return !s.exists(file) }), slices.Sorted(maps.Keys(d.committed))...)
	ignored, _ := fs.ReadDir(s.files.FS(), s.layout.HandoffDir) // there may be no such folder
	for _, entry := range ignored {
		paths = append(paths, path.Join(s.layout.HandoffDir, entry.Name()))
	}
	paths = append(paths, s.layout.HandoffPath(s.epic))
	return paths[slices.IndexFunc(paths, func(file string) bool { return s.layout.IsHandoff(file, s.epic) })], err
}

// isOwnCommit reports whether a subject is that of a commit which submit made.
func isOwnCommit(subject string) bool {
	return strings.HasPrefix(subject, recordSubject) || strings.HasPrefix(subject, tidySubject)
}
