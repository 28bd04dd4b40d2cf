//go:build linux

package faults

import (
	"cmp"
	"os"
	"slices"
	"time"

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

// fillDisk keeps the disk full for a whole poll. The wave's webhooks travel safely meanwhile, or
// landbot might hear of it only when the space is back.
func fillDisk(s *stage, w wave) {
	s.awaitOutcomes()
	s.count("disk full")
	free := s.disk.fill(s.t, pick(s.dice, 0, s.dice.below(4)))
	faulty := s.relay.faulty.Swap(false)
	s.say(w)
	time.Sleep(s.poll)
	s.relay.faulty.Store(faulty)
	s.moment()
	free()
}

// breakMain adds an epic that turns main's CI red, and has a fault befall the next push to main
// after that. It is the revert, unless a gate lets another landing in first.
func breakMain(f fault) blow {
	return func(s *stage, w wave) {
		culprit := s.prepare(breaksMain)
		release := s.ci.hold(watchCheck, culprit)
		s.say(slices.Insert(slices.Clone(w), s.dice.below(len(w)+1), culprit))
		s.await(culprit.ID+" to land", func() bool { return s.Holds(culprit.SHA) })
		sprung := s.proxy.set(landing, f)
		release()
		s.await("a push to a red main", func() bool { return len(sprung) > 0 })
		s.startAll()
		s.awaitRest(culprit) // a later blow may delete the database, and with it the push that is watched
	}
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
		dataDir := s.disk.reach(r.dataDir())
		s.await("an orphaned git to let go of "+dataDir, func() bool { return os.RemoveAll(dataDir) == nil })
	}
	s.proxy.drain() // nobody deletes a database within a second of its last write
	if s.postgres != nil {
		s.Set(world.YAML{"database": s.postgres.NewDatabase(s.t)})
	}
	s.startAll()
}
