//go:build linux

package faults

import (
	"fmt"

	"landbot/test/world"
)

// consent is the comments on which a landing rests.
type consent struct{ ready, approval int64 }

// withdrawUnheard adds an epic whose consent is taken back at the last moment: its candidate is
// under test, no webhook tells landbot, and the gate's green answer follows at once. It needs a
// gate of checks.
func withdrawUnheard(name string, f fate, withdraw func(*stage, *epic, consent)) blow {
	return func(s *stage, w wave) {
		s.awaitOutcomes() // so that it stands first in the queue, and the wave behind it
		e := s.prepare(f)
		release := s.ci.hold(gateCheck, e)
		var given consent
		if f == losesApproval {
			given.approval = s.Say(world.Dave, &e.Epic, fmt.Sprintf("EPIC %s APPROVE %s", e.ID, e.SHA))
		}
		given.ready = s.ready(e)
		s.await(e.ID+" to be queued and under test", func() bool { return s.lastTold(e).state == queued && s.ci.holding() })
		s.say(w)

		s.relay.deaf.Store(true)
		defer s.relay.deaf.Store(false)
		withdraw(s, e, given)
		s.count("unheard: " + name)
		release()
		s.awaitRest(e)
	}
}

var (
	cancelUnheard = withdrawUnheard("CANCEL", takenBack, func(s *stage, e *epic, _ consent) { s.cancel(e) })
	deleteReady   = withdrawUnheard("READY deleted", takenBack, func(s *stage, _ *epic, given consent) {
		s.DeleteComment(s.t, world.Alice, given.ready)
	})
	deleteApproval = withdrawUnheard("APPROVE deleted", losesApproval, func(s *stage, _ *epic, given consent) {
		s.DeleteComment(s.t, world.Dave, given.approval)
	})
)
