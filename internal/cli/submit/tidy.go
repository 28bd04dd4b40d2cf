package submit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

const tidySubject = "Put the evidence in order for "

// tidy commits the removal of evidence that would have the READY refused. That comes before the
// command runs, since after it only the epic's own evidence may change.
func (s *submission) tidy(ctx context.Context) error {
	moves, err := s.misplaced(ctx)
	if err != nil {
		return err
	}
	borrowed, err := s.borrowed(ctx)
	if err != nil {
		return err
	}
	undone := slices.Concat(slices.Sorted(maps.Keys(moves)), borrowed)
	if len(undone) == 0 {
		return nil
	}
	var add []string
	for _, from := range undone[:len(moves)] {
		if err := s.move(from, moves[from]); err != nil {
			return err
		}
		add = append(add, moves[from])
	}
	restored, removed, err := s.restore(ctx, undone)
	if err != nil {
		return err
	}
	if len(borrowed) > 0 {
		s.tell("Taking out other work's evidence, which would be refused: %s.", listed(borrowed))
	}
	message := fmt.Sprintf("%s%s\n\nlandbot would refuse these files where they were: %s.\n", tidySubject, s.epic, listed(undone))
	return s.commit(ctx, message, append(add, restored...), removed)
}

// move copies evidence to where it belongs.
func (s *submission) move(from, to string) error {
	content, err := s.files.ReadFile(from)
	if err != nil {
		return err
	}
	s.tell("Moving %s to %s.", from, to)
	return s.write(to, content)
}

// restore makes files what they were where the work began.
func (s *submission) restore(ctx context.Context, paths []string) (restored, removed []string, err error) {
	before, err := s.git.Entries(ctx, cmp.Or(s.base.point, s.base.tip), paths)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range paths {
		if before[file].ID == "" {
			if err := s.files.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, nil, err
			}
			_ = s.files.Remove(path.Dir(file)) // only if it is empty now
			removed = append(removed, file)
			continue
		}
		content, err := s.blob(ctx, before[file].ID)
		if err == nil {
			err = s.write(file, content)
		}
		if err != nil {
			return nil, nil, err
		}
		restored = append(restored, file)
	}
	return restored, removed, nil
}

// misplaced says where this epic's handoff and runs belong, for those that the work has put in
// another folder. If it has a handoff in the right one too, the other is no evidence.
func (s *submission) misplaced(ctx context.Context) (map[string]string, error) {
	paths, err := s.touched(ctx)
	if err != nil {
		return nil, err
	}
	moves := map[string]string{}
	at := slices.IndexFunc(paths, func(file string) bool { return s.layout.IsHandoff(file, s.epic) })
	if at < 0 {
		at = slices.IndexFunc(paths, func(file string) bool { return s.ownHandoffAt(file) != nil })
	}
	if at < 0 {
		return moves, nil
	}
	if !s.layout.IsHandoff(paths[at], s.epic) {
		moves[paths[at]] = path.Join(s.layout.HandoffDir, path.Base(paths[at]))
	}
	listed := map[string]bool{}
	for _, id := range cmp.Or(s.ownHandoffAt(paths[at]), &protocol.Handoff{}).Runs {
		listed[id+".json"] = true
	}
	for _, file := range paths {
		if !listed[path.Base(file)] || s.layout.IsRun(file) || sampleFolder.MatchString(file) {
			continue
		}
		to := path.Join(s.layout.RunsDir, path.Base(file))
		if s.exists(file) && !s.exists(to) {
			moves[file] = to
		}
	}
	return moves, nil
}

func (c *checkout) exists(file string) bool {
	_, err := c.files.Lstat(file)
	return err == nil
}

// borrowed lists the handoffs of other epics that came into the branch without their history, as
// by a cherry-pick, and the runs that came with them.
func (s *submission) borrowed(ctx context.Context) ([]string, error) {
	changes, err := s.changes(ctx)
	if err != nil {
		return nil, err
	}
	var borrowed []string
	runs := map[string]bool{}
	for _, change := range changes {
		epic, named := s.layout.HandoffOf(change.Path)
		if !named || epic.Is(s.epic) || !change.NewMode.IsRegular() {
			continue
		}
		content, err := s.blob(ctx, change.NewID)
		if err != nil {
			return nil, err
		}
		handoff := asHandoff(change.Path, content)
		if handoff == nil {
			continue
		}
		belongs, err := s.belongsHere(ctx, change.Change, handoff)
		if err != nil {
			return nil, err
		}
		if !belongs {
			borrowed = append(borrowed, change.Path)
			for _, id := range handoff.Runs {
				runs[s.layout.RunPath(id)] = true
			}
		}
	}
	for _, change := range changes {
		if change.Added() && runs[change.Path] {
			borrowed = append(borrowed, change.Path)
		}
	}
	return borrowed, nil
}

// belongsHere reports whether another epic's handoff is here because the work is built on that epic.
func (s *submission) belongsHere(ctx context.Context, change object.Change, handoff *protocol.Handoff) (bool, error) {
	if handoff.Branch == s.branch && change.Added() {
		return false, nil // this branch was submitted under another id
	}
	if handoff.Lane != nil && handoff.Lane.Head != "" {
		tested, err := s.reaches(ctx, s.head, handoff.Lane.Head)
		if err != nil || tested {
			return tested, err
		}
	}
	tip := s.target.Tips[handoff.Branch]
	if tip == "" || handoff.Branch == s.branch {
		return false, nil
	}
	if err := s.fetch(ctx, s.target.peer, handoff.Branch, tip); err != nil {
		return false, err
	}
	written, _, err := s.git.LastChange(ctx, s.head, change.Path)
	if err != nil {
		return false, err
	}
	return s.git.IsAncestor(ctx, written, tip)
}
