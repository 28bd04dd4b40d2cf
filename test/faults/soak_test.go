//go:build linux && soak

package faults

import (
	"fmt"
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
	gitea, happened, began := startGitea(t), newTally(), time.Now()
	t.Cleanup(func() {
		fmt.Printf("soak with seed %d took %s:\n%s", seed, time.Since(began).Round(time.Second), happened)
	})
	rounds, seats := max(2, (landings+landingsPerRound-1)/landingsPerRound), make(chan struct{}, roundsAtOnce)
	for n := range rounds {
		share := func(total int) int { return (total + n) / rounds }
		t.Run(fmt.Sprint("round-", n), func(t *testing.T) {
			t.Parallel()
			seats <- struct{}{}
			t.Cleanup(func() { <-seats })
			round(newDice(t, "round"), n, share(landings), share(kills)).play(t, gitea, happened)
		})
	}
}

func round(d *dice, n, landings, kills int) scenario {
	sc := scenario{
		gate: []string{checksGate, "", commandGate}[n%3], replicas: n%2 == 1,
		poll: "5s", smallDisk: true, errorRate: 3, webhookFaults: true,
	}
	sc.blows = []blow{
		pick(d, forget, forgetAtRest, forgetMidPush), pick(d, loseObject, corruptObject), pick(d, leaveLock, junkFolder), fillDisk,
		aim(landing, pick(d, lostAnswer, doneLate)), aim(replying, pick(d, lostAnswer, doneLate)),
	}
	if sc.replicas {
		sc.blows, kills = append(sc.blows, restartPostgres, loseReplica), kills-2 // the lost one, and the wipe's second
	}
	if n%4 == 2 {
		sc.blows = append(sc.blows, aim([]callKind{landing, replying, fetching}[n/4%3], silence))
	}
	for kills--; kills > 0; kills-- { // the wipe takes one
		aimed := aim(pick(d, landing, replying), pick(d, killedBefore, killedAfter))
		if kills > 1 && d.percent(15) {
			sc.blows, kills = append(sc.blows, killTwice), kills-1
		} else {
			sc.blows = append(sc.blows, pick(d, killAtRandom, aimed))
		}
	}
	shuffle(d, sc.blows)
	sc.others = slices.Repeat([]fate{lands}, max(0, landings-len(sc.blows)))
	for range 1 + landings/25 {
		sc.others = append(sc.others, outOfScope, cancelled)
		if sc.gate != "" {
			sc.others = append(sc.others, breaksGate)
		}
	}
	shuffle(d, sc.others)
	return sc
}
