//go:build linux && soak

package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const (
	landingsPerRound = 42
	roundsAtOnce     = 6
)

// silence is a forge that never answers, so that landbot's own time-out of a minute must end the call.
var silence = fault{"no answer at all", func(c *call) { <-c.r.Context().Done() }}

// TestSoak plays rounds, each on a repository of its own and with all the faults that its set-up allows.
func TestSoak(t *testing.T) {
	landings, kills := setting("LANDBOT_SOAK_LANDINGS", 500), setting("LANDBOT_SOAK_KILLS", 100)
	u, began := newSuite(t, rand.IntN(1_000_000)), time.Now()
	t.Cleanup(func() {
		fmt.Printf("soak with seed %d took %s:\n%s", u.seed, time.Since(began).Round(time.Second), u.tally)
	})
	rounds, seats := max(2, (landings+landingsPerRound-1)/landingsPerRound), make(chan struct{}, roundsAtOnce)
	for n := range rounds {
		share := func(total int) int { return (total + n) / rounds }
		t.Run(fmt.Sprint("round-", n), func(t *testing.T) {
			t.Parallel()
			seats <- struct{}{}
			t.Cleanup(func() { <-seats })
			round(u.newDice(t, "round"), n, share(landings), share(kills)).play(t, u)
		})
	}
}

// round plans the nth round. Any twelve in a row have each mix of forge, database and gate once.
func round(d *dice, n, landings, kills int) scenario {
	sc := scenario{
		onGitHub: n%4 == 1 || n%4 == 2, replicas: n%2 == 1, gate: []string{checksGate, "", commandGate}[n%3],
		desk: true, poll: 5 * time.Second, smallDisk: true, errorRate: 3, webhookFaults: true,
	}
	// A command cannot see why main's CI fails, so it could not find the culprit in a batch.
	sc.watch = sc.gate != commandGate
	var killsPlanned int
	sc.blows, killsPlanned = setPieces(d, n, sc)
	sc.blows = append(sc.blows, furtherKills(d, kills-killsPlanned)...)
	shuffle(d, sc.blows)
	sc.others = slices.Repeat([]fate{lands}, max(0, landings-len(sc.blows)-1)) // each blow lands one, and so does the audit
	for range 1 + landings/25 {
		sc.others = append(sc.others, outOfScope, cancelled)
		if sc.gate != "" {
			sc.others = append(sc.others, breaksGate)
		}
	}
	shuffle(d, sc.others)
	return sc
}

// setPieces lists one blow of each kind that the set-up allows, and counts the kills among them.
func setPieces(d *dice, n int, sc scenario) (blows []blow, kills int) {
	unanswered := func() fault { return pick(d, lostAnswer, doneLate) }
	blows, kills = []blow{
		pick(d, forget, forgetAtRest, forgetMidPush), pick(d, loseObject, corruptObject), pick(d, leaveLock, junkFolder), fillDisk,
		aim(landing, unanswered()), aim(replying, unanswered()), aim(filing, unanswered()),
	}, 1
	if sc.replicas {
		blows, kills = append(blows, restartPostgres, loseReplica), kills+2 // the lost one, and the wipe's second
	}
	if sc.watch {
		blows, kills = append(blows, breakMain(unanswered()), breakMain(pick(d, killedBefore, killedAfter))), kills+1
	}
	switch sc.gate {
	case checksGate:
		blows = append(blows, cancelUnheard, deleteReady, deleteApproval)
	case commandGate: // these rounds have the fewest blows, and so a minute to spare
		blows = append(blows, aim([]callKind{landing, replying, fetching}[n/3%3], silence))
	}
	return blows, kills
}

func furtherKills(d *dice, kills int) (blows []blow) {
	for ; kills > 0; kills-- {
		aimed := aim(pick(d, landing, replying, filing), pick(d, killedBefore, killedAfter))
		if kills > 1 && d.percent(15) {
			blows, kills = append(blows, killTwice), kills-1
		} else {
			blows = append(blows, pick(d, killAtRandom, aimed))
		}
	}
	return blows
}
