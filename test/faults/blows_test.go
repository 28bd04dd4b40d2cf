//go:build linux

package faults

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"landbot/internal/store"
	"landbot/test/testkit"
	"landbot/test/world"
)

// blow has a wave say READY while something goes wrong, and leaves every replica running.
type blow func(*stage, wave)

// lander is the replica that has the repository, as far as the proxy can tell.
func (s *stage) lander() *replica { return cmp.Or(s.proxy.lander.Load(), s.replicas[0]) }

// moment waits until some point in landbot's work on what was just said.
func (s *stage) moment() { s.dice.sleep(2 * time.Second) }

func killAtRandom(s *stage, w wave) {
	s.say(w)
	s.moment()
	s.lander().kill()
	s.startAll()
}

// killTwice also kills the next life, as it starts or recovers.
func killTwice(s *stage, w wave) {
	s.say(w)
	s.moment()
	victim := s.lander()
	victim.kill()
	victim.launch()
	s.dice.sleep(700 * time.Millisecond)
	victim.kill()
	victim.start()
}

// aim has a fault befall the next call of one kind.
func aim(kind callKind, f fault) blow {
	return func(s *stage, w wave) {
		sprung := s.proxy.set(kind, f)
		s.say(w)
		s.await("a "+string(kind), func() bool { return len(sprung) > 0 })
		s.startAll()
	}
}

// loseReplica leaves the survivor to finish alone.
func loseReplica(s *stage, w wave) {
	s.say(w)
	s.moment()
	s.count("replica lost")
	s.lander().kill()
	s.awaitOutcomes()
	s.startAll()
}

func restartPostgres(s *stage, w wave) {
	s.say(w[:1])
	s.moment()
	s.count("PostgreSQL restarted")
	s.postgres.Stop()
	s.say(w[1:])
	s.moment()
	s.postgres.Resume(s.t)
}

// fillDisk gives the space back only after landbot has run out of it.
func fillDisk(s *stage, w wave) {
	s.awaitOutcomes()
	s.count("disk full")
	before := len(s.logged())
	free := s.disk.fill(s.t, pick(s.dice, 0, s.dice.below(4)))
	s.say(w)
	s.await("landbot to log that the disk is full", func() bool {
		log := strings.ToLower(s.logged()[before:])
		return strings.Contains(log, "no space left") || strings.Contains(log, "disk is full")
	})
	s.moment()
	free()
}

// forget deletes the database and the mirrors, with READY lines under way.
func forget(s *stage, w wave) {
	s.say(w)
	s.moment()
	s.wipe()
}

// forgetAtRest deletes them when every READY so far has its answer.
func forgetAtRest(s *stage, w wave) {
	s.awaitOutcomes()
	s.wipe()
	s.say(w)
}

// forgetMidPush deletes them when only main knows of a landing.
func forgetMidPush(s *stage, w wave) {
	sprung := s.proxy.set(landing, killedAfter)
	s.say(w)
	s.await("a push to main", func() bool { return len(sprung) > 0 })
	s.wipe()
}

func (s *stage) wipe() {
	s.count("database and mirrors deleted")
	for _, r := range s.replicas {
		r.kill()
		database := s.disk.reach(store.SQLitePath(r.dataDir()))
		for _, path := range []string{database, database + "-wal", database + "-shm", r.mirrors()} {
			s.await("an orphaned git to let go of "+path, func() bool { return os.RemoveAll(path) == nil })
		}
	}
	s.proxy.drain() // nobody deletes a database within a second of its last write
	if s.postgres != nil {
		s.Set(world.YAML{"database": s.postgres.NewDatabase(s.t)})
	}
	s.startAll()
}

// damage spoils the running landbot's mirror, which must then be cloned again.
func damage(name string, spoil func(s *stage, mirror string, next *epic) error) blow {
	return func(s *stage, w wave) {
		s.awaitOutcomes()
		var victim *replica
		s.await("a mirror that is up to date", func() bool {
			victim = s.lander()
			main, _ := os.ReadFile(filepath.Join(victim.mirror(), "refs", "heads", "main"))
			return strings.TrimSpace(string(main)) == string(s.Main())
		})
		s.count("mirror: " + name)
		relic := filepath.Join(victim.mirror(), "relic")
		testkit.Must(s.t, os.WriteFile(relic, nil, 0o600))
		testkit.Must(s.t, spoil(s, victim.mirror(), w[0]))
		s.say(w)
		s.awaitOutcomes()
		s.await("a new clone after: "+name, func() bool {
			_, err := os.Stat(relic)
			return err != nil || s.lander() != victim // replicas may hand the repository over meanwhile
		})
	}
}

// neededObject is the file of an object without which the epic cannot be judged.
func (s *stage) neededObject(mirror string, e *epic) string {
	revision := string(e.SHA) + pick(s.dice, "", "^", "^{tree}", ":handoff", ":"+e.handoff(), ":"+e.runFile())
	note(s.log, "the object is %s", revision)
	id := string(s.Work.ID(revision))
	return filepath.Join(mirror, "objects", id[:2], id[2:])
}

var (
	loseObject = damage("object missing", func(s *stage, mirror string, next *epic) error {
		return os.Remove(s.neededObject(mirror, next))
	})
	corruptObject = damage("object corrupt", func(s *stage, mirror string, next *epic) error {
		path := s.neededObject(mirror, next)
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return errors.Join(os.Chmod(path, 0o600), os.WriteFile(path, pick(s.dice, nil, []byte("junk"), content[:len(content)/2]), 0o600))
	})
	leaveLock = damage("ref lock left", func(_ *stage, mirror string, _ *epic) error {
		return os.WriteFile(filepath.Join(mirror, "refs", "heads", "main.lock"), nil, 0o600)
	})
	junkFolder = damage("folder is junk", func(s *stage, mirror string, _ *epic) error {
		if s.dice.percent(30) {
			return errors.Join(os.Rename(mirror, mirror+".gone"), os.WriteFile(mirror, []byte("junk"), 0o600), os.RemoveAll(mirror+".gone"))
		}
		var failures error
		for _, name := range []string{"objects", "refs", "config", "HEAD"} {
			failures = errors.Join(failures, os.RemoveAll(filepath.Join(mirror, name)))
		}
		return errors.Join(failures, os.WriteFile(filepath.Join(mirror, "config"), []byte("\x00junk"), 0o600))
	})
)
