//go:build linux

package faults

import (
	"errors"
	"os"
	"path/filepath"
)

// damage spoils the running landbot's mirror, and the wave must still end as it should. Whether
// landbot repairs the mirror, clones it again or does without is its own affair.
func damage(name string, plan func(s *stage, next *epic) (spoil func(mirror string) error)) blow {
	return func(s *stage, w wave) {
		s.awaitOutcomes()
		spoil := plan(s, w[0])
		s.await("a mirror to damage: "+name, func() bool { return spoil(s.lander().mirror()) == nil })
		s.count("mirror: " + name)
		s.say(w)
		s.awaitOutcomes()
	}
}

// neededObject is the file, within a mirror, of an object without which the epic cannot be judged.
func (s *stage) neededObject(e *epic) string {
	revision := string(e.SHA) + pick(s.dice, "", "^", "^{tree}", ":handoff", ":"+e.handoff(), ":"+e.runFile())
	note(s.log, "the object is %s", revision)
	id := string(s.Work.ID(revision))
	return filepath.Join("objects", id[:2], id[2:])
}

var (
	loseObject = damage("object missing", func(s *stage, next *epic) func(string) error {
		file := s.neededObject(next)
		return func(mirror string) error { return os.Remove(filepath.Join(mirror, file)) }
	})
	corruptObject = damage("object corrupt", func(s *stage, next *epic) func(string) error {
		file, kind := s.neededObject(next), s.dice.below(3)
		return func(mirror string) error {
			path := filepath.Join(mirror, file)
			content, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			spoiled := [][]byte{nil, []byte("junk"), content[:len(content)/2]}[kind]
			return errors.Join(os.Chmod(path, 0o600), os.WriteFile(path, spoiled, 0o600))
		}
	})
	leaveLock = damage("ref lock left", func(*stage, *epic) func(string) error {
		return func(mirror string) error {
			return os.WriteFile(filepath.Join(mirror, "refs", "heads", "main.lock"), nil, 0o600)
		}
	})
	junkFolder = damage("folder is junk", func(s *stage, _ *epic) func(string) error {
		if s.dice.percent(30) {
			return replaceWithFile
		}
		return emptyOut
	})
)

func replaceWithFile(mirror string) error {
	if err := os.Rename(mirror, mirror+".gone"); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(mirror, []byte("junk"), 0o600), os.RemoveAll(mirror+".gone"))
}

func emptyOut(mirror string) error {
	var failures error
	for _, name := range []string{"objects", "refs", "config", "HEAD"} {
		failures = errors.Join(failures, os.RemoveAll(filepath.Join(mirror, name)))
	}
	return errors.Join(failures, os.WriteFile(filepath.Join(mirror, "config"), []byte("\x00junk"), 0o600))
}
